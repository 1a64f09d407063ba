// Why single NVIDIA cards cannot be used, whatever becomes of the others.
#pragma once

#include "machine/reports.hpp"

namespace gpuprobe::machine {

Findings diagnose_cards(const SourceReport& cuda, const SourceReport& nvml, const Devices& devices,
                        const Evidence& evidence);

/// NVML cannot say which GPU it has lost, but it is the one that only the other sources list.
bool is_lost(const Device& device, const SourceReport& nvml);

}  // namespace gpuprobe::machine
