// Tells the code of NVIDIA's static libraries from a file's own.
#pragma once

#include "binary/device_code.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

/// Sets `is_nvidias` for the fat binaries of `file` that came from cuBLAS and its kin. It opens a
/// few of them, and goes by the names of their kernels. Throws Damage.
void mark_nvidias_code(std::vector<FatBinary>& fat_binaries, const Bytes& file);

}  // namespace gpuprobe::binary
