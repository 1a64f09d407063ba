// Runs a small kernel through the driver API: the only proof that a GPU works.
#pragma once

#include "base/isolation.hpp"
#include "gpu/device.hpp"
#include "inventory/module.hpp"

namespace gpuprobe::inventory {

/// templates/trial_kernel.cu, as PTX that every driver from CUDA 9 on compiles for any GPU.
extern const char* const trial_ptx;

/// Loads `image` (PTX or a fat binary with that kernel) on a CUDA device, runs it and checks its
/// result. Each call has a child of its own. Returns false, with a finding, when anything fails.
bool run_trial_kernel(const Device& device, string_view image, const Isolation& isolation,
                      Findings& findings);

}  // namespace gpuprobe::inventory
