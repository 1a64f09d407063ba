// The program that answers the CMake module at configure time.
#pragma once

#include "build/module.hpp"

namespace gpuprobe::cmake_probe {
using namespace build;
}
