#pragma once

#include "base/text.hpp"
#include "formats/module.hpp"

namespace gpuprobe::formats {

/// For "did you mean". An edit weighs 2, and taking a letter for the digit that it resembles 1.
std::size_t edit_distance(string_view a, string_view b);

}  // namespace gpuprobe::formats
