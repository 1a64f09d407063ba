// Each kernel of a file: its state, its resources, launches, sizes and baselines.
#pragma once

#include "binary/module.hpp"

namespace gpuprobe::kernels {
using namespace binary;
}
