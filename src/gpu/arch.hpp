// Lists of CUDA architectures, as CMake spells them.
#pragma once

#include "gpu/gpu_arch.hpp"

namespace gpuprobe::gpu {

/// One entry of CMAKE_CUDA_ARCHITECTURES.
struct Arch {
  Capability capability;
  char suffix = 0;    ///< 'a' (this GPU only), 'f' (its family) or 0.
  bool real = false;  ///< Machine code is built for it.
  bool ptx = false;
};

inline Arch machine_code(Capability capability, char suffix = 0) {
  return {capability, suffix, true, false};
}
inline Arch ptx_code(Capability capability, char suffix = 0) {
  return {capability, suffix, false, true};
}

/// Ascending, one entry for each capability and suffix.
using ArchList = std::vector<Arch>;

/// Inserts in order, or widens the entry that is already there.
void merge(ArchList& list, const Arch& arch);
void merge(ArchList& list, const ArchList& more);

/// "90a".
std::string arch_name(const Arch& arch);
/// "90a", "90a-real" or "90a-virtual".
std::string cmake_text(const Arch& arch);
std::string cmake_text(const ArchList& list);

std::optional<Arch> parse_cmake_arch(string_view text);
/// Empty if any entry is something else, such as "OFF".
ArchList parse_cmake_list(string_view text);

}  // namespace gpuprobe::gpu
