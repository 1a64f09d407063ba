#include "decide/supposed_driver.hpp"

#include <map>

#include "knowledge/architectures.hpp"
#include "knowledge/releases.hpp"

namespace gpuprobe::detail {

std::optional<DriverGap> driver_gap(Capability gpu, const Driver& driver) {
  const Architecture* known = find_architecture(gpu);
  if (!known || !is_discrete(gpu)) return {};
  if (driver.cuda < known->first_toolkit)
    return DriverGap{Code::driver_too_old, driver_needed_for(known->first_toolkit)};
  if (!driver_has_dropped(driver.version, gpu)) return {};
  return DriverGap{Code::driver_dropped_gpu,
                   format("driver {} or older", {last_driver_branch_for(gpu).value_or(0)})};
}

void fail_unsupported_gpus(CheckReport& report, const Driver& driver) {
  std::map<std::pair<Code, std::string>, Targets> by_gap;
  for (std::size_t i = 0; i < report.targets.size(); ++i) {
    const Target& gpu = report.targets[i];
    if (!gpu.arch.is_nvidia() || report.answers[i].verdict == Verdict::no_gpu_code) continue;
    const std::optional<DriverGap> gap = driver_gap(gpu.arch.capability(), driver);
    if (!gap) continue;
    by_gap[{gap->code, gap->needed}].push_back(gpu);
    report.answers[i] = {Verdict::fails, format("this GPU needs {}", {gap->needed})};
    report.verdict = Verdict::fails;
  }
  for (const auto& [gap, gpus] : by_gap) {
    const auto& [code, needed] = gap;
    add(report.findings, code,
        format("{} does not support {}", {driver_label(driver), target_labels(gpus)}),
        format("Use {}.", {needed}));
  }
}

}  // namespace gpuprobe::detail
