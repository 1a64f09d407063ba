// What one multiprocessor of each of NVIDIA's architectures holds at a time.
// Sources: the CUDA programming guide's appendix on compute capabilities, and libcu++'s
// arch_traits.
#pragma once

#include "gpu/gpu_arch.hpp"

namespace gpuprobe::gpu {

struct Multiprocessor {
  Capability capability;
  int threads;
  int blocks;
  int shared_memory_kib;
  int barriers = 0;  ///< 0 where they never limit the blocks.
};

inline constexpr Multiprocessor multiprocessors[] = {
    {sm(50), 2048, 32, 64},       {sm(52), 2048, 32, 96},       {sm(53), 2048, 32, 64},
    {sm(60), 2048, 32, 64},       {sm(61), 2048, 32, 96},       {sm(62), 2048, 32, 64},
    {sm(70), 2048, 32, 96},       {sm(72), 2048, 32, 96},       {sm(75), 1024, 16, 64},
    {sm(80), 2048, 32, 164},      {sm(86), 1536, 16, 100},      {sm(87), 1536, 16, 164},
    {sm(88), 1536, 16, 100},      {sm(89), 1536, 24, 100},      {sm(90), 2048, 32, 228, 64},
    {sm(100), 2048, 32, 228, 64}, {sm(101), 1536, 24, 228, 24}, {sm(103), 2048, 32, 228, 32},
    {sm(107), 1024, 16, 228, 16}, {sm(110), 1536, 24, 228, 24}, {sm(120), 1536, 24, 100, 24},
    {sm(121), 1536, 24, 100, 24},
};

inline const Multiprocessor* find_multiprocessor(Capability capability) {
  for (const Multiprocessor& known : multiprocessors) {
    if (known.capability == capability) return &known;
  }
  return nullptr;
}

}  // namespace gpuprobe::gpu
