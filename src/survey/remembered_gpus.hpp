#pragma once

#include "cache/cache.hpp"
#include "model/timeout.hpp"

namespace gpuprobe::detail {

/// survey_gpus() at Depth::enough, but without initialising CUDA when `memory` has a clean earlier
/// answer of CUDA's and NVML still shows the same GPUs. With any doubt, CUDA is asked.
Machine survey_gpus_again(const Isolation& isolation, const Cache& memory);

}  // namespace gpuprobe::detail
