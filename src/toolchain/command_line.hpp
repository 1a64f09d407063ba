// How CMake would call a CUDA compiler.
#pragma once

#include "toolchain/compiler.hpp"
#include "toolchain/fingerprint.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// The compiler with its host compiler and the user's flags, and the flags for `list`.
Strings cuda_command(const Compiler& compiler, const CudaRequest& request, const ArchList& list);

/// What `cuda_command` does with a CUDA source, which is still to be named.
Compilation cuda_compilation(const Compiler& compiler, const CudaRequest& request,
                             const ArchList& list);

}  // namespace gpuprobe::toolchain
