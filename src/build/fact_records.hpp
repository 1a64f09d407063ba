// The facts that are kept between runs of the probe, as records.
#pragma once

#include "build/facts.hpp"
#include "machine/records.hpp"

namespace gpuprobe {
void transfer(base::Transfer& members, Library& value);
void transfer(base::Transfer& members, Libraries& value);
}  // namespace gpuprobe

namespace gpuprobe::gpu {
void transfer(base::Transfer& members, TargetSet& value);
}  // namespace gpuprobe::gpu

namespace gpuprobe::toolchain {
void transfer(base::Transfer& members, LibraryFacts& value);
void transfer(base::Transfer& members, Compiler& value);
void transfer(base::Transfer& members, Trial& value);
void transfer(base::Transfer& members, HostCompiler& value);
void transfer(base::Transfer& members, CudaToolchain& value);
void transfer(base::Transfer& members, HipToolchain& value);
}  // namespace gpuprobe::toolchain

namespace gpuprobe::build {
void transfer(base::Transfer& members, TargetReading& value);
}  // namespace gpuprobe::build
