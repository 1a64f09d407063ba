// GPUs and their architectures: tables, which code runs where, and requirements.
#pragma once

#include "base/module.hpp"

namespace gpuprobe::gpu {
using namespace base;
}
