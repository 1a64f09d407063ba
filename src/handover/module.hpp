// What the probe and the helper share.
#pragma once

#include "machine/module.hpp"

namespace gpuprobe::handover {
using namespace machine;
}
