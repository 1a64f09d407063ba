// A fix may say to run `gpuprobe`, which a build that has fetched GpuProbe does not put on PATH.
#pragma once

#include "base/finding.hpp"
#include "handover/module.hpp"

namespace gpuprobe::handover {

/// Then it also says where that program is, or how to get it. For the probe and the helper.
Finding with_whereabouts_of_gpuprobe(Finding finding);

}  // namespace gpuprobe::handover
