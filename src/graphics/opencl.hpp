#pragma once

#include "base/isolation.hpp"
#include "gpu/device.hpp"
#include "graphics/module.hpp"

namespace gpuprobe::graphics {

/// OpenCL's devices. Empty when there is no loader. For the executable only: it needs the headers.
Devices read_opencl(const Isolation& isolation, Findings& findings);

}  // namespace gpuprobe::graphics
