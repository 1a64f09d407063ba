#pragma once

#include "base/cache.hpp"
#include "base/timeout.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/library_facts.hpp"
#include "toolchain/module.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// Finds cuDNN, NCCL and TensorRT for this compiler. An install with headers beats one without, and
/// one that was built for another major version of CUDA is passed over.
LibraryFacts find_libraries(const LibraryRequest& request, const Platform& platform,
                            const Compiler& compiler, const Isolation& isolation,
                            const Cache& cache);

}  // namespace gpuprobe::toolchain
