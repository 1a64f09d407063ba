#pragma once

#include <cstdint>
#include <optional>
#include "base/text.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

/// What a file asks of the loader.
struct Linkage {
  std::uint64_t machine = 0;  ///< A library must be for the same one.
  bool for_windows = false;
  Strings needed;
  std::string soname;
  std::string interpreter;  ///< The loader that a program asks for.
  std::string rpath;
  std::optional<std::string> runpath;  ///< Even an empty one makes the loader ignore `rpath`.
  bool skips_system_folders = false;
};

}  // namespace gpuprobe::loader
