// The kernels in one code object that is not compressed. All throw Damage.
#pragma once

#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

/// With their symbols.
using ObjectKernels = std::vector<std::pair<std::string, KernelCode>>;

ObjectKernels read_cubin_kernels(string_view cubin, Capability capability);
ObjectKernels read_ptx_kernels(string_view ptx);

/// Equal for cubins with the same code, data, relocations and attributes of kernels.
std::size_t cubin_code_digest(string_view cubin);

}  // namespace gpuprobe::kernels
