// Where cuDNN, NCCL and TensorRT get installed.
#pragma once

#include <functional>

#include "gpu/tables/library_kinds.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// Adds the hint variables, such as CUDNN_ROOT, as `lookup` gives them: CMake's, or the
/// environment's.
void add_library_hints(LibraryRequest& request,
                       const std::function<std::string(const std::string&)>& lookup);

/// Install prefixes, best first: CMAKE_PREFIX_PATH, the active Python environment's wheels and
/// prefix, the toolkit, the library path, the system. When cross-compiling, the sysroot's only.
Strings search_places(const LibraryRequest& request, const Platform& platform,
                      const Compiler& compiler);
/// Those, with each folder of Python packages replaced by this library's wheels.
Strings library_prefixes(const LibraryKind& kind, const Strings& places);
/// The prefixes that a hint may mean: itself, the wheels in it, and the prefix above a lib or
/// include folder.
Strings hinted_prefixes(const LibraryKind& kind, const std::string& hint);

/// The folders below `prefix` for headers ("include") or libraries ("lib") of this toolkit's major.
Strings prefix_folders(const std::string& prefix, string_view kind, const Platform& platform,
                       const Version& toolkit);

/// The CUDA major version of the pip wheel, conda environment or toolkit at `prefix`, if it says.
Number labelled_cuda_major(const LibraryKind& kind, const std::string& prefix);

}  // namespace gpuprobe::toolchain
