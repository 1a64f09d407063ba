// How large a block can be, and how many fit on a multiprocessor. The tests hold this against the
// toolkit's cuda_occupancy.h.
#pragma once

#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

inline constexpr std::int64_t most_threads_in_block = 1024;

/// The most threads that a block can have when each has so many registers.
std::int64_t threads_for_registers(std::int64_t registers, Capability gpu);
/// The same for a kernel, with its launch bound. Empty when its registers are not known.
Number largest_block(const Resources& kernel, Capability gpu);

struct Residency {
  std::int64_t blocks = 0;
  enum class Limit { blocks, threads, barriers, registers, shared_memory } limit = Limit::blocks;
};

/// For a block that can be launched, with `dynamic_memory` bytes of dynamic shared memory. Empty
/// when the kernel's registers or the GPU are not known.
std::optional<Residency> resident_blocks(const Resources& kernel, Capability gpu,
                                         std::int64_t threads, std::int64_t dynamic_memory);

}  // namespace gpuprobe::kernels
