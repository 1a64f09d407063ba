// The machine with its toolkit and libraries, and doctor's verdict on them.
#pragma once

#include "inventory/module.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::setup {
using namespace inventory;
using namespace toolchain;
}  // namespace gpuprobe::setup
