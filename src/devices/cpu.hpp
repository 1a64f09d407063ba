#pragma once

#include "model/text.hpp"

namespace gpuprobe::detail {

Cpu read_cpu();

}  // namespace gpuprobe::detail
