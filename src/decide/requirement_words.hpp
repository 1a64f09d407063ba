// The arguments of gpuprobe_require() and of --require.
#pragma once

#include "model/build.hpp"

namespace gpuprobe::detail {

/// Reads keywords and values. The strictest of repeated ones holds. Throws Error.
Requirements parse_requirements(const Strings& words);

}  // namespace gpuprobe::detail
