// Finds a Python environment, and the folders that its interpreter imports from.
#pragma once

#include "base/finding.hpp"
#include "packages/installer.hpp"

namespace gpuprobe::packages {

struct PythonEnvironment {
  enum class Standing {
    named,      ///< By --env.
    activated,  ///< By VIRTUAL_ENV.
    at_hand,    ///< It is what `python` starts, whether or not the user cares about Python.
    found,      ///< It lies nearby, and may be anybody's.
  } standing = Standing::named;
  std::string prefix;
  std::string origin;   ///< What named it: "--env", "VIRTUAL_ENV".
  std::string python;   ///< Its interpreter. Empty when it has none.
  Strings folders;      ///< Those with packages in them, in the order in which Python searches.
  std::string abi;      ///< As in a wheel's name: "cp312". Empty when it is unknown.
  std::string headers;  ///< The folder for Python.h. Empty when it is unknown.
  Installer installer;  ///< For its wheels.
  bool has_answered = false;     ///< The interpreter itself has said all this.
  std::optional<Finding> fault;  ///< Why the interpreter does not start.
};

/// From files alone, and without the user's own packages. Empty when `prefix` is no environment.
std::optional<PythonEnvironment> environment_at(const std::string& prefix);
/// The same, with what `pip install --user` has installed.
std::optional<PythonEnvironment> environment_of_this_user(const std::string& prefix);

/// From files alone. `path` is a prefix, its interpreter, or a folder of packages. Throws Error
/// when it is none.
PythonEnvironment named_environment(const std::string& path);

/// The one that `python` would start in, whose interpreter is asked, or else one that lies nearby,
/// which is only read. Empty when there is none.
std::optional<PythonEnvironment> current_environment(double timeout);

/// Starts the interpreter, and takes its word over what the files say.
void ask_interpreter(PythonEnvironment& environment, double timeout);

}  // namespace gpuprobe::packages
