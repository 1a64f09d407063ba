#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// AMD's GPUs, from the kernel's KFD topology and amdgpu's files, before any mask. Needs no ROCm.
/// `gpu_ids` gets KFD's own id of each.
DeviceReport read_kfd(Strings* gpu_ids = nullptr);
AmdMasks read_amd_masks();

}  // namespace gpuprobe::machine
