#pragma once

#include "base/cache.hpp"
#include "base/timeout.hpp"
#include "build/module.hpp"

namespace gpuprobe::build {

/// survey_gpus() at Depth::enough, but without initialising CUDA when `memory` has a clean earlier
/// answer of CUDA's and NVML still shows the same GPUs. With any doubt, CUDA is asked.
Machine survey_gpus_again(const Isolation& isolation, const Cache& memory);

}  // namespace gpuprobe::build
