// From a build's request to its architectures and its header.
#pragma once

#include "fleet/module.hpp"
#include "handover/module.hpp"

namespace gpuprobe::build {
using namespace fleet;
using namespace handover;
}  // namespace gpuprobe::build
