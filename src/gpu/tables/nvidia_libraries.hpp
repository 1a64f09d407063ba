// NVIDIA's libraries, by the names under which they are linked.
#pragma once

#include "base/text.hpp"
#include "gpu/module.hpp"

namespace gpuprobe::gpu {

/// "cublaslt" for libcublasLt.so.13, libcublasLt-1a2b3c.so.13 and cublasLt64_13.dll.
std::string library_stem(string_view name);
/// `name` is as in "libcublas.so.13" or "cublas64_13.dll".
bool is_nvidias_library(string_view name);
/// The first toolkit of the major version that the library belongs to; unknown where its name does
/// not say.
Version cuda_major_of_library(string_view name);
/// Whether a kernel's symbol is one that only NVIDIA's static libraries have.
bool is_nvidias_kernel(string_view symbol);

/// "cublas" for libcublasLt.so.13, "cudnn" for cudnn_ops64_9.dll: the library that a file is part
/// of.
std::string library_in_file(string_view name);

/// Whether a framework cannot work on a GPU that this library has no code for.
bool is_essential_library(string_view library);

/// Whether the file belongs to a profiler, which a program does not need in order to run.
bool is_profilers_file(string_view name);

/// Whether each machine brings its own, with the driver.
bool is_driver_library(string_view name);

}  // namespace gpuprobe::gpu
