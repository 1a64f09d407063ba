// Asks a CUDA compiler what it is and what it supports. Compiles nothing.
#pragma once

#include "base/cache.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// The result has an empty path if the program is neither nvcc nor a clang with a toolkit.
Compiler query_compiler(const std::string& path, const CudaRequest& request, const Cache& cache);

/// The same from the toolkit's headers and our tables, for a listing, where starting the compiler
/// would take most of the time. It is asked after all when it, or one of `gpus`, is not in the
/// tables.
Compiler compiler_from_files(const std::string& path, const CudaRequest& request,
                             const std::vector<Capability>& gpus);

}  // namespace gpuprobe::toolchain
