// Vulkan's and OpenCL's devices, for the executable only.
#pragma once

#include "machine/module.hpp"

namespace gpuprobe::graphics {
using namespace machine;
}
