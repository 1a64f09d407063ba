// What the command of a mounted image starts, through launchers, shells and scripts.
#pragma once

#include "binary/rules/software.hpp"
#include "images/module.hpp"

namespace gpuprobe::images {

struct StartCommand {
  Strings programs;  ///< The binary files that it comes to, by their real paths.
  std::optional<Fault> fault;
  std::string library_path;  ///< LD_LIBRARY_PATH, after the assignments that are sure to run.
  bool may_set_library_path = false;  ///< So a library that is not found may be found after all.
};

StartCommand follow_command(const Strings& command, const Strings& environment);

}  // namespace gpuprobe::images
