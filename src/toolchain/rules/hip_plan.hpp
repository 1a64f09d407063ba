// From AMD GPUs to CMAKE_HIP_ARCHITECTURES. There is no forward compatibility: each needs its own.
#pragma once

#include "base/finding.hpp"
#include "gpu/target.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

/// `supported` is empty when any target may be. Severities are those of plan_architectures().
GfxList plan_hip_architectures(const Targets& targets, const GfxList& supported,
                               Findings& findings);

}  // namespace gpuprobe::toolchain
