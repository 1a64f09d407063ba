#pragma once

#include "model/text.hpp"

namespace gpuprobe::detail {

/// "twice(float*)" for "_Z5twicePf". Anything else comes back as it is.
std::string demangle(const std::string& symbol);

}  // namespace gpuprobe::detail
