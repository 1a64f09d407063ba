// A machine and its GPUs as records.
#pragma once

#include "base/records.hpp"
#include "gpu/target.hpp"
#include "machine/reports.hpp"

namespace gpuprobe {
void transfer(base::Transfer& members, Finding& value);
void transfer(base::Transfer& members, Driver& value);
void transfer(base::Transfer& members, Device& value);
/// Only the devices, the driver and the findings.
void transfer(base::Transfer& members, Machine& value);
}  // namespace gpuprobe

namespace gpuprobe::gpu {
void transfer(base::Transfer& members, Capability& value);
void transfer(base::Transfer& members, Gfx& value);
void transfer(base::Transfer& members, GpuArch& value);
void transfer(base::Transfer& members, Arch& value);
void transfer(base::Transfer& members, Gpu& value);
void transfer(base::Transfer& members, Target& value);
}  // namespace gpuprobe::gpu

namespace gpuprobe::machine {
void transfer(base::Transfer& members, SourceReport& value);
}  // namespace gpuprobe::machine
