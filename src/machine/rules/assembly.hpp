// Joins what the sources reported into one machine.
#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// The GPUs, NVIDIA's driver, and findings that say why any GPU cannot be used.
Machine assemble_machine(const GpuReports& reports);

/// Adds why other vendors' cards do not work. Without an NVIDIA card, that is the root cause.
void add_other_causes(Machine& machine, const Findings& causes);

/// Joins what Vulkan, OpenCL or DirectX reported. A card that lacks an address there is matched by
/// its model. For a card that CUDA or ROCm serves, `usable` keeps meaning that they can use it.
void join_other_api(Devices& devices, const Devices& reported);

}  // namespace gpuprobe::machine
