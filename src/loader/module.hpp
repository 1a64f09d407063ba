// ELF and PE files, and what the system's loader would load for them.
#pragma once

#include "gpu/module.hpp"

namespace gpuprobe::loader {
using namespace gpu;
}
