// The files that the probe leaves for the helper.
#pragma once

#include "machine/module.hpp"

namespace gpuprobe::handover {
using namespace machine;
}
