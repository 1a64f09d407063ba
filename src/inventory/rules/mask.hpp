#pragma once

#include "gpu/device.hpp"
#include "inventory/module.hpp"

namespace gpuprobe::inventory {

/// A setting that leaves a program only certain GPUs.
struct Mask {
  const char* variable;
  std::string value;
};

/// The mask for `devices`, which are all CUDA's or all HIP's. It replaces the one in force, so the
/// present HIP_VISIBLE_DEVICES and CUDA_VISIBLE_DEVICES are needed to translate indices.
Mask mask_for(const Devices& devices, string_view hip_mask, string_view cuda_mask);

}  // namespace gpuprobe::inventory
