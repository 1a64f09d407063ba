// The GPU code in files, and the assessment of whether it runs.
#pragma once

#include "loader/module.hpp"

namespace gpuprobe::binary {
using namespace loader;
}
