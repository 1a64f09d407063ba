#pragma once

#include "base/finding.hpp"
#include "gpu/device.hpp"
#include "inventory/module.hpp"

namespace gpuprobe::inventory {

/// The GPUs that have a render node in Linux's DRM. Those in a system on a chip are on no PCI bus.
Devices read_drm();

/// Gives cards that have only a number their name from the system's pci.ids, if it has one.
void name_from_pci_ids(Devices& devices);

/// Adds `no-driver` for each card of a vendor other than NVIDIA whose compute driver is missing.
void check_compute_drivers(const Devices& devices, Findings& findings);

}  // namespace gpuprobe::inventory
