// The GPUs that `check` and `kernels` judge against.
#pragma once

#include "base/finding.hpp"
#include "base/timeout.hpp"
#include "cli/module.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::cli {

struct NamedGpus {
  Targets all;  ///< Of every machine.
  std::vector<FleetMachine> machines;
  bool has_this_machine = false;
};

/// What --targets names, or else this machine's. If `driver` is given, every NVIDIA GPU
/// is supposed to have it. Throws Error.
NamedGpus read_named_gpus(const Strings& given, const Isolation& isolation, Findings& findings,
                          const std::optional<Driver>& driver = {});
/// What --driver names. Throws Error.
Driver parse_driver(const std::string& text);

/// "sm_90" or "gfx90a".
std::string arch_key(const Target& target);
/// A heading for each that is short and unlike the others: "V100", "9.0" or "9.0 #2".
Strings column_titles(const Targets& targets);

}  // namespace gpuprobe::cli
