// Python's and conda's packages, environments and archives, for the executable only.
#pragma once

#include "binary/module.hpp"
#include "formats/module.hpp"

namespace gpuprobe::packages {
using namespace binary;
using namespace formats;
}  // namespace gpuprobe::packages
