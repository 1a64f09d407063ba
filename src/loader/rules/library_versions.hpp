// Whether a cuDNN or NCCL suits the GPUs, and the program that was built against it.
#pragma once

#include "gpu/gpu.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "loader/loaded_library.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

/// An error for the GPUs that this cuDNN has dropped, and a warning for those that it predates.
Findings check_cudnn_support(const Version& cudnn, const Gpus& gpus);
Findings check_tensorrt_support(const Version& tensorrt, const Gpus& gpus);
/// For an NCCL that was built with `toolkit`.
Findings check_nccl_support(const Version& toolkit, const Gpus& gpus);

/// Holds the library that loads against the version that the headers had.
Findings check_loaded_library(const LibraryKind& kind, const LoadedLibrary& loaded,
                              const Version& built_with);

}  // namespace gpuprobe::loader
