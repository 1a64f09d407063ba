// The machines on which software runs, in a scheduler's own words.
#pragma once

#include "check/rules/check_report.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// "--exclude=n1,n2" for the machines that did not get a yes. Empty when all did. Throws Error when
/// one of those has no name.
std::string slurm_exclusion(const std::vector<MachineVerdict>& machines);

/// The `affinity` of a pod that may run only on the machines that got a yes. Throws Error when none
/// did, or one of those has no name.
std::string kubernetes_affinity(const std::vector<MachineVerdict>& machines);

}  // namespace gpuprobe::cli
