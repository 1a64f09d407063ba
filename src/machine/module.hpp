// This machine's NVIDIA and AMD GPUs, and why they cannot be used.
#pragma once

#include "gpu/module.hpp"

namespace gpuprobe::machine {
using namespace gpu;
}
