// This machine's NVIDIA and AMD GPUs: the sources are asked, and their reports judged.
#pragma once

#include "machine/rules/assembly.hpp"
#include "machine/sources.hpp"

namespace gpuprobe::machine {

/// With NVIDIA's driver, and findings that say why any GPU cannot be used.
inline Machine survey_gpus(Depth depth, const Isolation& isolation) {
  return assemble_machine(ask_for_gpus(depth, isolation));
}

}  // namespace gpuprobe::machine
