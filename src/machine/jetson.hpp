#pragma once

#include "gpu/device.hpp"
#include "machine/module.hpp"

namespace gpuprobe::machine {

/// A Jetson's GPU, from the device tree or L4T's files. Empty on any other machine.
std::optional<Device> read_jetson();

}  // namespace gpuprobe::machine
