// GPU names, lists of targets, and profiles in all their forms.
#pragma once

#include "toolchain/module.hpp"

namespace gpuprobe::fleet {
using namespace toolchain;
}
