// The kernels in one image that is not compressed. Both throw Damage.
#pragma once

#include "model/kernel.hpp"

namespace gpuprobe::detail {

struct ImageKernels {
  std::vector<std::pair<std::string, KernelCode>> kernels;  ///< With their symbols.
  std::size_t code_digest = 0;
};

ImageKernels read_cubin_kernels(string_view cubin, Capability capability);
ImageKernels read_ptx_kernels(string_view ptx);

}  // namespace gpuprobe::detail
