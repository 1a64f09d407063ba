// JSON, CSV and encodings.
#pragma once

#include "base/module.hpp"

namespace gpuprobe::formats {
using namespace base;
}
