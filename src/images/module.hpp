// Container images, as they will be mounted and started, for the executable only.
#pragma once

#include "packages/module.hpp"

namespace gpuprobe::images {
using namespace packages;
}  // namespace gpuprobe::images
