// LLVM's offload binaries, in which clang keeps the device code of -fgpu-rdc and of OpenMP.
#pragma once

#include "binary/fat_binary_set.hpp"
#include "loader/section.hpp"

namespace gpuprobe::binary {

inline constexpr string_view offloading_section = ".llvm.offloading";

/// Adds one fat binary for each vendor. Throws Damage.
void read_offloading_section(const Bytes& section, FatBinarySet& found);

}  // namespace gpuprobe::binary
