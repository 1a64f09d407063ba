// The libraries that `features` lists besides cuDNN, NCCL and TensorRT. None is loaded.
#pragma once

#include <gpuprobe/results.hpp>

#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

/// NVRTC, cuBLAS, OpenMP, BLAS and LAPACK. One is in the build when this process has loaded it.
std::vector<Feature> find_software(const Toolkit& toolkit);

}  // namespace gpuprobe::toolchain
