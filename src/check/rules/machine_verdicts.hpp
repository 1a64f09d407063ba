// The verdict of a check for each machine of a fleet.
#pragma once

#include "check/rules/check_answer.hpp"

namespace gpuprobe::check {

struct MachineVerdict {
  const FleetMachine* machine;
  Verdict verdict = Verdict::no_gpu_code;
};

/// A job may get any GPU of a machine, so the worst decides. A broken machine fails. `gpus` are
/// those of all `machines`, which the result points to.
std::vector<MachineVerdict> judge_machines(const std::vector<FleetMachine>& machines,
                                           const Targets& gpus, const CheckReport& report);

}  // namespace gpuprobe::check
