#pragma once

#include "gpu/arch.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// The entries of TORCH_CUDA_ARCH_LIST with which the active environment's torch builds extensions.
/// Empty when there is no torch, or it does not say.
ArchList architectures_torch_accepts();

}  // namespace gpuprobe::packages
