// This machine as a place to run on.
#pragma once

#include "gpu/host.hpp"
#include "machine/module.hpp"

namespace gpuprobe::machine {

/// What this process's environment and the driver's files say about compiling PTX.
JitRules read_jit_rules(const Driver& driver);

/// The first cause why no GPU can be used.
Finding machine_fault(const Machine& machine);

/// One for each kind of GPU that a program here would get. Where no GPU of a vendor works, those
/// that it has come with the fault.
Hosts local_hosts(const Machine& machine);

}  // namespace gpuprobe::machine
