// Versions in C headers.
#pragma once

#include "base/text.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

/// The number that a header defines `macro` as, through any macros that it is an alias of.
Number macro_value(string_view header, string_view macro);
/// That of the CUDA runtime whose headers are in this folder; unknown when there are none.
Version toolkit_version_in(const std::string& include_dir);

}  // namespace gpuprobe::toolchain
