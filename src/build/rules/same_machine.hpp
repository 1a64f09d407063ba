// Whether CUDA's earlier answer still holds, so that a reconfigure can spare its initialisation.
// NVML starts ten times sooner.
#pragma once

#include "build/module.hpp"
#include "machine/reports.hpp"

namespace gpuprobe::build {

/// Whether NVML can later vouch for this answer: CUDA described usable GPUs without a fault, on a
/// machine without MIG or MPS that is neither WSL nor a Jetson.
bool can_be_confirmed_later(const GpuReports& reports);

/// Whether NVML shows exactly the `earlier` GPUs, as either driver had described them.
bool shows_same_gpus(const SourceReport& nvml, const SourceReport& earlier);

}  // namespace gpuprobe::build
