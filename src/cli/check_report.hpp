// How `gpuprobe check` shows its report.
#pragma once

#include "check/rules/machine_verdicts.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// The tables, or without targets what each file and package serves.
std::string check_details(const CheckReport& report, bool verbose);
/// A line for each GPU, and one for a fleet.
std::string check_answers(const CheckReport& report, const std::vector<MachineVerdict>& machines);
std::string check_json(const CheckReport& report, const std::vector<MachineVerdict>& machines,
                       bool ok);

}  // namespace gpuprobe::cli
