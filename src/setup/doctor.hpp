#pragma once

#include <gpuprobe/results.hpp>

#include "base/timeout.hpp"
#include "setup/module.hpp"

namespace gpuprobe::setup {

/// doctor(), for devices that the caller has surveyed. The compiler is tried afresh.
Diagnosis run_doctor(const Machine& machine, const Isolation& isolation);
/// The same for the GPUs and the driver alone.
Diagnosis run_doctor_on_driver(const Machine& machine);

}  // namespace gpuprobe::setup
