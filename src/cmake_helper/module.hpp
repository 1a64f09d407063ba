// The program that the CMake module runs after a link and around tests.
#pragma once

#include "handover/module.hpp"
#include "inventory/module.hpp"
#include "kernels/module.hpp"
#include "startup/module.hpp"

namespace gpuprobe::cmake_helper {
using namespace handover;
using namespace inventory;
using namespace kernels;
using namespace startup;
}  // namespace gpuprobe::cmake_helper
