// What the environment says about the compilers, read as CMake reads it.
#pragma once

#include "toolchain/module.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// From CUDACXX, CUDAFLAGS, CUDAHOSTCXX, CUDAToolkit_ROOT and nvcc's own variables.
CudaRequest cuda_request_from_environment();
/// From HIPCXX and HIPFLAGS.
CompilerRequest hip_request_from_environment();

/// The variables that can change what a compiler does, for the key of a cache. A script may read
/// any, so with one among `programs` that is nearly all of them.
std::string compiler_environment(const Strings& programs);
bool is_script(const std::string& path);

}  // namespace gpuprobe::toolchain
