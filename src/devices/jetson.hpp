#pragma once

#include "model/device.hpp"

namespace gpuprobe::detail {

/// A Jetson's GPU, from the device tree or L4T's files. Empty on any other machine.
std::optional<Device> read_jetson();

}  // namespace gpuprobe::detail
