// The arguments of gpuprobe_require() and of --require.
#pragma once

#include "build/module.hpp"
#include "gpu/build.hpp"

namespace gpuprobe::build {

/// Reads keywords and values. The strictest of repeated ones holds. Throws Error.
Requirements parse_requirements(const Strings& words);

}  // namespace gpuprobe::build
