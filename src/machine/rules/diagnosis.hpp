#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

/// Why CUDA does not work, or not on every NVIDIA GPU; root cause first. `devices` is the joined
/// list. Findings are errors when no NVIDIA GPU is usable, and warnings otherwise.
Findings diagnose(const SourceReport& cuda, const SourceReport& nvml, const Devices& devices,
                  const Evidence& evidence);

}  // namespace gpuprobe::machine
