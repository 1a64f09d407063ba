#pragma once

#include "cache/cache.hpp"
#include "model/facts.hpp"
#include "model/request.hpp"

namespace gpuprobe::detail {

/// Finds cuDNN, NCCL and TensorRT for this compiler. An install with headers beats one without, and
/// one that was built for another major version of CUDA is passed over.
LibraryFacts find_libraries(const LibraryRequest& request, const Platform& platform,
                            const Compiler& compiler, const Isolation& isolation,
                            const Cache& cache);

}  // namespace gpuprobe::detail
