#include "check/rules/machine_verdicts.hpp"

#include <unordered_map>

namespace gpuprobe::check {

std::vector<MachineVerdict> judge_machines(const std::vector<FleetMachine>& machines,
                                           const Targets& gpus, const CheckReport& report) {
  std::unordered_map<string_view, Verdict> by_name;
  for (const Target& gpu : gpus) {
    Verdict& verdict = by_name.try_emplace(gpu.machine, Verdict::no_gpu_code).first->second;
    for (std::size_t i = 0; i < report.targets.size(); ++i) {
      if (treated_alike(report.targets[i], gpu))
        verdict = worse_verdict(verdict, report.answers[i].verdict);
    }
  }
  std::vector<MachineVerdict> verdicts;
  for (const FleetMachine& machine : machines) {
    const auto found = by_name.find(machine.name);
    Verdict verdict = found == by_name.end() ? Verdict::fails : found->second;
    // Code for one vendor is not held against the other's GPUs, but it does not run on them.
    if (machine.fault ||
        (verdict == Verdict::no_gpu_code && report.verdict != Verdict::no_gpu_code)) {
      verdict = Verdict::fails;
    } else if (machine.has_unknown_gpu) {
      verdict = machine.gpus == 0 ? Verdict::unknown : worse_verdict(verdict, Verdict::unknown);
    }
    verdicts.push_back({&machine, verdict});
  }
  return verdicts;
}

}  // namespace gpuprobe::check
