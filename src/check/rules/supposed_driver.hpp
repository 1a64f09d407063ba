// Whether the driver that the user supposes with --driver can drive each GPU at all. A driver that
// was recorded with its GPU evidently can.
#pragma once

#include "check/rules/check_answer.hpp"

namespace gpuprobe::check {

struct DriverGap {
  Code code;
  std::string needed;  ///< "driver 570 or newer". Empty for a GPU that is not in the table.
};

/// Empty if `driver` supports the GPU, and for a Jetson, whose driver comes with JetPack.
std::optional<DriverGap> driver_gap(Capability gpu, const Driver& driver);

/// Lowers the verdicts of a concluded report on each GPU that `driver` may not support.
void hold_gpus_against_driver(CheckReport& report, const Driver& driver);

}  // namespace gpuprobe::check
