#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// Marks the NVIDIA devices that CUDA_VISIBLE_DEVICES hides. When CUDA listed its devices, those
/// are the rest. Otherwise the mask is applied to the devices' order, where that is sure to be
/// CUDA's.
void mark_hidden(Devices& devices, string_view mask, bool cuda_listed, bool in_bus_order = true);

/// Applies ROCR_VISIBLE_DEVICES, then HIP_VISIBLE_DEVICES or its stand-in, to AMD devices in the
/// kernel's order. Sets `hip_index`, or else `hidden`. Findings are errors when no GPU is left.
DeviceReport with_amd_masks(const DeviceReport& kfd, const AmdMasks& masks);

}  // namespace gpuprobe::machine
