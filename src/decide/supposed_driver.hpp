// Whether the driver that the user supposes with --driver can drive each GPU at all. A driver that
// was recorded with its GPU evidently can.
#pragma once

#include "decide/check_answer.hpp"

namespace gpuprobe::detail {

struct DriverGap {
  Code code;
  std::string needed;  ///< "driver 570 or newer".
};

/// Empty if `driver` supports the GPU, or if that is not known, as for a Jetson.
std::optional<DriverGap> driver_gap(Capability gpu, const Driver& driver);

/// For a concluded report: turns the answer into a no for each GPU that `driver` does not support.
void fail_unsupported_gpus(CheckReport& report, const Driver& driver);

}  // namespace gpuprobe::detail
