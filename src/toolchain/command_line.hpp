// How CMake would call a CUDA compiler.
#pragma once

#include "model/compiler.hpp"
#include "model/request.hpp"

namespace gpuprobe::detail {

/// The compiler with its host compiler and the user's flags, and the flags for `list`.
Strings cuda_command(const Compiler& compiler, const CudaRequest& request, const ArchList& list);

/// The flags that make it write the files that a compilation reads to `path`, in Make's syntax.
Strings dependency_flags(bool is_clang, const std::string& path);
/// The files that such a text lists.
Strings listed_dependencies(string_view text);

/// What a compilation depends on besides its files: the programs that take part, and their
/// environment.
Strings toolchain_identity(const Compiler& compiler, const CudaRequest& request);
/// The parts of the toolkit and of the host compiler that those programs run.
Strings toolchain_files(const Compiler& compiler, const CudaRequest& request);

}  // namespace gpuprobe::detail
