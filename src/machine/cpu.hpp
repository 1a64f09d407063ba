#pragma once

#include "base/text.hpp"
#include "machine/module.hpp"

namespace gpuprobe::machine {

Cpu read_cpu();

}  // namespace gpuprobe::machine
