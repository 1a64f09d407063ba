// Finds a Python environment's folders without starting its interpreter.
#pragma once

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

struct PythonEnvironment {
  std::string prefix;
  std::string origin;  ///< What named it: "--env", "VIRTUAL_ENV".
  Strings folders;     ///< Those with packages in them, in the order in which Python searches.
};

/// `path` is a prefix, its interpreter, or a folder of packages. Throws Error when it is none.
PythonEnvironment named_environment(const std::string& path);
/// The one that `python` would start in. Empty when there is none.
std::optional<PythonEnvironment> active_environment();

}  // namespace gpuprobe::packages
