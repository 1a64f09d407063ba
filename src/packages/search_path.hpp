// What an interpreter's sys.path would be, read from files as its module `site` reads them.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// An installation of Python, or a virtual environment.
struct PythonPrefix {
  explicit PythonPrefix(const std::string& path);

  /// The value of a key in pyvenv.cfg. Empty when there is none.
  [[nodiscard]] std::string setting(string_view key) const;
  /// The installation that a virtual environment was made from, or this one.
  [[nodiscard]] std::string base() const;
  /// Its own site-packages folders.
  [[nodiscard]] Strings site_folders() const;
  /// Those with the ones that it inherits, and with what their .pth files add.
  [[nodiscard]] Strings search_path(bool with_users_packages) const;

  std::string folder;
  std::string configuration;  ///< Its pyvenv.cfg. Empty when it is no virtual environment.
  std::string python;         ///< Empty when it has no interpreter. It may be a dangling link.
  std::string release;        ///< "3.12", or "3.13t" for a free-threaded one. Empty when unknown.
};

/// The prefix that a program is installed in. A link to the program is not followed.
std::string prefix_of_program(const std::string& program);

}  // namespace gpuprobe::packages
