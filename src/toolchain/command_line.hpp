// How CMake would call a CUDA compiler.
#pragma once

#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// The compiler with its host compiler and the user's flags, and the flags for `list`.
Strings cuda_command(const Compiler& compiler, const CudaRequest& request, const ArchList& list);

/// The flags that make it write the files that a compilation reads to `path`, in Make's syntax.
/// `through_driver` is needed for clang, and when nvcc compiles host code too.
Strings dependency_flags(bool through_driver, const std::string& path);
/// The files that such a text lists.
Strings listed_dependencies(string_view text);

/// The folders that `command` and the environment add to the search for headers.
Strings include_search_folders(const Strings& command);

/// What a compilation depends on besides its files: the programs that take part, and their
/// environment.
Strings toolchain_identity(const Compiler& compiler, const CudaRequest& request);
/// The parts of the toolkit and of the host compiler that those programs run.
Strings toolchain_files(const Compiler& compiler, const CudaRequest& request);

}  // namespace gpuprobe::toolchain
