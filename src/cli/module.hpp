// The gpuprobe executable: a file for each command, and their output.
#pragma once

#include "build/module.hpp"
#include "check/module.hpp"
#include "graphics/module.hpp"
#include "runtime/module.hpp"

namespace gpuprobe::cli {
using namespace build;
using namespace check;
using namespace graphics;
using namespace runtime;
}  // namespace gpuprobe::cli
