// cuDNN, NCCL and TensorRT: their files, hint variables and members.
#pragma once

#include "gpu/build.hpp"

namespace gpuprobe::gpu {

struct LibraryKind {
  const char* title;          ///< As in GpuProbe_<title>_FOUND.
  const char* key;            ///< In profiles, requirements and target names.
  const char* stem;           ///< lib<stem>.so
  const char* prefixes;       ///< Of its hint variables.
  const char* headers;        ///< Those that may hold the version, best first.
  const char* macros;         ///< Major, minor, patch.
  const char* header_prefix;  ///< What the names of all its headers start with.
  const char* version_call;
  Library Libraries::*member;
  Version Build::*built_with;
  Version Requirements::*requirement;
};

inline constexpr LibraryKind library_kinds[] = {
    {"cuDNN", "cudnn", "cudnn", "CUDNN cuDNN",
     "cudnn_version.h cudnn_version_v9.h cudnn_version_v8.h cudnn.h cudnn_v7.h",
     "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL", "cudnn", "cudnnGetVersion", &Libraries::cudnn,
     &Build::cudnn, &Requirements::cudnn},
    {"NCCL", "nccl", "nccl", "NCCL", "nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH", "nccl",
     "ncclGetVersion", &Libraries::nccl, &Build::nccl, &Requirements::nccl},
    {"TensorRT", "tensorrt", "nvinfer", "TENSORRT TensorRT TRT", "NvInferVersion.h",
     "NV_TENSORRT_MAJOR NV_TENSORRT_MINOR NV_TENSORRT_PATCH", "Nv", nullptr, &Libraries::tensorrt,
     &Build::tensorrt, &Requirements::tensorrt},
};

inline constexpr const LibraryKind& cudnn_kind = library_kinds[0];

inline bool is_cudnn(const LibraryKind& kind) { return kind.member == &Libraries::cudnn; }
/// Whether there is enough of it to build against.
inline bool can_build_with(const Library& library) { return !library.include_dir.empty(); }

}  // namespace gpuprobe::gpu
