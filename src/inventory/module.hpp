// Every vendor's cards, their load and processes, the choice among them, and nvidia-smi's
// interface.
#pragma once

#include "formats/module.hpp"
#include "machine/module.hpp"

namespace gpuprobe::inventory {
using namespace formats;
using namespace machine;
}  // namespace gpuprobe::inventory
