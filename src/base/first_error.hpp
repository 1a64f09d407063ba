#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// The line of a compiler's output that first says what is wrong.
std::string first_error(string_view output);

}  // namespace gpuprobe::base
