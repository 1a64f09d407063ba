// What the command of a mounted image starts.
#pragma once

#include "binary/rules/software.hpp"
#include "images/module.hpp"

namespace gpuprobe::images {

struct StartCommand {
  std::string program;  ///< The binary file that it comes to. Empty when there is none.
  std::optional<Fault> fault;
  bool may_set_library_path = false;  ///< Before it comes to that program.
};

StartCommand follow_command(const Strings& command);

}  // namespace gpuprobe::images
