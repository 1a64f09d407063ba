#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// AMD's GPUs, from the kernel's KFD topology and amdgpu's files, before any mask. Needs no ROCm.
/// `gpu_ids` gets KFD's own id of each.
DeviceReport read_kfd(Strings* gpu_ids = nullptr);
AmdMasks read_amd_masks();

/// Whether the kernel refuses to describe some GPUs, as it does for those that a cgroup denies.
bool kfd_withholds_nodes();

}  // namespace gpuprobe::machine
