// The C++ compiler that nvcc runs.
#pragma once

#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// The one that the user chose, by any of the ways to do that. Empty when nvcc picks its own.
std::string named_host_compiler(const CudaRequest& request);
/// Where nvcc finds it; empty when it does not.
std::string locate_host_compiler(const Compiler& nvcc, const CudaRequest& request);

/// Asks it, and reads the limit for its family from the toolkit's crt/host_config.h.
HostCompiler describe_host_compiler(const Compiler& nvcc, const CudaRequest& request);

/// Other C++ compilers on PATH that this toolkit allows, the newest first.
Strings other_host_compilers(const Compiler& nvcc, const CudaRequest& request);

}  // namespace gpuprobe::toolchain
