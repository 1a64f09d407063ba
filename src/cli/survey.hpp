// The devices as the listing, `count` and `doctor` see them.
#pragma once

#include "cli/commands.hpp"
#include "setup/machine.hpp"

namespace gpuprobe::cli {

/// With --all it asks DirectX, and also Vulkan and OpenCL, which the runtime library lacks.
Machine survey_for_command(const Common& common, DirectX directx);

}  // namespace gpuprobe::cli
