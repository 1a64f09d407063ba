// What the environment says about the compilers, read as CMake reads it.
#pragma once

#include "toolchain/module.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// From CUDACXX, CUDAFLAGS, CUDAHOSTCXX, CUDAToolkit_ROOT and nvcc's own variables.
CudaRequest cuda_request_from_environment();
/// From HIPCXX and HIPFLAGS.
CompilerRequest hip_request_from_environment();

}  // namespace gpuprobe::toolchain
