// The commands that change a Python environment, for the tool that owns it.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

struct Installer {
  enum class Tool {
    any_pip,      ///< No environment is known.
    own_pip,      ///< The environment has pip.
    outside_pip,  ///< It has none, so another has to be pointed at it.
    uv,
    conda,
  } tool = Tool::any_pip;
  std::string place;  ///< The interpreter, or for conda the prefix.

  /// `requirement` is in the tool's own words: "torch==2.5.1", or "pytorch 2.5.1" for conda.
  [[nodiscard]] std::string install(string_view requirement) const;
  /// Writes a package's files anew, and leaves the others alone.
  [[nodiscard]] std::string reinstall(string_view name, string_view version) const;
  [[nodiscard]] std::string uninstall(string_view name) const;
};

}  // namespace gpuprobe::packages
