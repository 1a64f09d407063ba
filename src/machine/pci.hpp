#pragma once

#include "gpu/device.hpp"
#include "machine/module.hpp"

namespace gpuprobe::machine {

/// The display and 3D controllers on Linux's PCI bus, of every vendor. Needs no driver.
Devices read_pci_bus();

/// Whether it is a server's console or a virtual machine's screen, on which nothing computes.
bool is_display_only(const Device& device);

/// Sets `vendor` from a PCI vendor id, and returns the vendor's name for people.
std::string set_vendor(Device& device, std::int64_t vendor_id);

}  // namespace gpuprobe::machine
