// Asks the sources of GPUs. machine/rules/assembly.hpp makes a machine of their reports.
#pragma once

#include "base/timeout.hpp"
#include "machine/reports.hpp"

namespace gpuprobe::machine {

enum class Depth {
  enough,    ///< Stop at the CUDA driver if it describes a usable GPU and all that it lists.
  thorough,  ///< Ask NVML and the PCI bus too: load, free memory, hidden GPUs, other vendors'
             ///< cards.
};

/// NVIDIA's and AMD's GPUs. DRM and DirectX are left to the caller.
GpuReports ask_for_gpus(Depth depth, const Isolation& isolation);

}  // namespace gpuprobe::machine
