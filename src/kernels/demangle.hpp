#pragma once

#include "base/text.hpp"
#include "kernels/module.hpp"

namespace gpuprobe::kernels {

/// "twice(float*)" for "_Z5twicePf". Anything else comes back as it is.
std::string demangle(const std::string& symbol);

}  // namespace gpuprobe::kernels
