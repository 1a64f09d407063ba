#pragma once

#include "base/cache.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// Looks at files only, and starts no program. What a compiler supports shows in its device
/// libraries, which have one file for each architecture.
HipToolchain find_hip_compiler(const CompilerRequest& request);

/// Compiles a kernel with it. That takes a second, which a CUDA project must not pay for ROCm being
/// installed.
Trial try_hip_compiler(const HipToolchain& toolchain, const CompilerRequest& request,
                       const Cache& cache);

}  // namespace gpuprobe::toolchain
