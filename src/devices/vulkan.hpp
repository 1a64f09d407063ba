#pragma once

#include "devices/isolation.hpp"
#include "model/device.hpp"

namespace gpuprobe::detail {

/// Vulkan's devices. Empty when there is no loader. For the executable only: it needs the headers.
Devices read_vulkan(const Isolation& isolation, Findings& findings);

}  // namespace gpuprobe::detail
