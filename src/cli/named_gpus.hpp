// The GPUs that `check` and `kernels` judge against.
#pragma once

#include "base/timeout.hpp"
#include "check/rules/check_report.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// What --targets names, or else this machine. If `driver` is given, every NVIDIA GPU is supposed
/// to have it. Throws Error.
Destinations read_destinations(const Strings& given, const std::optional<std::string>& driver,
                               const Isolation& isolation);

/// What --driver names. Throws Error.
Driver parse_driver(const std::string& text);

/// "sm_90" or "gfx90a".
std::string arch_key(const Gpu& target);
/// A heading for each that is short and unlike the others: "V100", "9.0" or "9.0 #2".
Strings column_titles(const Hosts& targets);

}  // namespace gpuprobe::cli
