// What a file serves, when no GPU is asked about.
#pragma once

#include "binary/device_code.hpp"

namespace gpuprobe::binary {

/// The first CUDA version whose driver runs the machine code, and the libraries that the file
/// links. Unknown when the file does not say.
Version oldest_driver_for(const DeviceCode& code);

/// A library of NVIDIA's that the file links, and whose name shows that it is from a toolkit that
/// no longer knows the GPU. Empty if there is none.
std::string library_without_gpu(const DeviceCode& code, const Gpu& gpu);

/// The generations on which the code runs: "Ampere", or "Ampere (8.6)" for a part of one. With
/// `partly`, those on which only some of it does.
Strings served_generations(const DeviceCode& code, bool partly);

/// The compute capabilities of the cards on which it runs, ascending.
std::vector<Capability> served_cards(const DeviceCode& code);

}  // namespace gpuprobe::binary
