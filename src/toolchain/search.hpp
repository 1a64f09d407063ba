// Where CUDA compilers are installed. Nothing is run.
#pragma once

#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// The compiler that the request names, or else the first nvcc where CMake would look, or else in
/// the usual places that CMake misses. Empty when there is none.
std::string locate_compiler(const CudaRequest& request);
/// Every nvcc on PATH or in a usual place, each once.
Strings installed_compilers();

/// The ptxas that `compiler` runs; empty when there is none.
std::string ptxas_of(const Compiler& compiler);

/// The folder below a toolkit's `root` that has cuda_runtime.h; empty when none has.
std::string toolkit_headers(const std::string& root);

}  // namespace gpuprobe::toolchain
