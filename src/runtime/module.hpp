// The public API, apart from verify().
#pragma once

#include "setup/module.hpp"
#include "startup/module.hpp"

namespace gpuprobe::runtime {
using namespace setup;
using namespace startup;
}  // namespace gpuprobe::runtime
