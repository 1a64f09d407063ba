// The facts that are kept between runs of the probe, as records.
#pragma once

#include "formats/records.hpp"
#include "model/evidence.hpp"
#include "model/facts.hpp"

namespace gpuprobe::detail {

void transfer(Transfer& members, Capability& value);
void transfer(Transfer& members, Gfx& value);
void transfer(Transfer& members, Arch& value);
void transfer(Transfer& members, Finding& value);
void transfer(Transfer& members, Driver& value);
void transfer(Transfer& members, Library& value);
void transfer(Transfer& members, Libraries& value);
/// Only the devices, the driver and the findings.
void transfer(Transfer& members, Machine& value);
void transfer(Transfer& members, SourceReport& value);
void transfer(Transfer& members, Target& value);
void transfer(Transfer& members, TargetSet& value);
void transfer(Transfer& members, TargetReading& value);
void transfer(Transfer& members, LibraryFacts& value);
void transfer(Transfer& members, Compiler& value);
void transfer(Transfer& members, Trial& value);
void transfer(Transfer& members, HostCompiler& value);
void transfer(Transfer& members, CudaToolchain& value);
void transfer(Transfer& members, HipToolchain& value);
void transfer(Transfer& members, GpuArch& value);

}  // namespace gpuprobe::detail
