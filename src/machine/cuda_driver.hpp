#pragma once

#include "base/os/environment.hpp"
#include "machine/source.hpp"

namespace gpuprobe::machine {

inline constexpr const char* cuda_library = on_windows ? "nvcuda.dll" : "libcuda.so.1";

// Our declarations of the driver API. A test holds them against cuda.h.
namespace cuda_attribute {
enum : int {
  max_threads_per_block = 1,
  shared_memory_per_block = 8,
  warp_size = 10,
  registers_per_block = 12,
  multiprocessors = 16,
  integrated = 18,
  compute_mode = 20,
  l2_cache_size = 38,
  major = 75,
  minor = 76,
  shared_memory_per_block_optin = 97,
};
}
inline constexpr int cuda_compute_prohibited = 2;
inline constexpr int cuda_compute_exclusive = 3;

struct CudaUuid {
  unsigned char bytes[16];
};

/// Lists the devices without creating a context. Read the result with collect_report().
void cuda_driver_task(Sink& sink, const std::string& unused);

/// `isolation`, unless this process has initialised CUDA: then a forked child could not use it.
Isolation for_cuda(Isolation isolation);

}  // namespace gpuprobe::machine
