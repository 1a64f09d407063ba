// verify() and the startup check.
#pragma once

#include "binary/module.hpp"
#include "machine/module.hpp"

namespace gpuprobe::startup {
using namespace binary;
using namespace machine;
}  // namespace gpuprobe::startup
