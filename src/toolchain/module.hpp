// Compilers, what they can build, their trials, and cuDNN and its kin.
#pragma once

#include "formats/module.hpp"
#include "loader/module.hpp"

namespace gpuprobe::toolchain {
using namespace formats;
using namespace loader;
}  // namespace gpuprobe::toolchain
