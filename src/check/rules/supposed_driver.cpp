#include "check/rules/supposed_driver.hpp"

#include <map>

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::check {
namespace {

void lower_judgement(Judgement& judgement, Verdict verdict) {
  if (judgement.verdict == Verdict::no_gpu_code) return;
  judgement.verdict = worse_verdict(judgement.verdict, verdict);
  if (verdict == Verdict::fails) judgement.served = 0;
}

void lower_verdicts(CheckReport& report, std::size_t target, const DriverGap& gap) {
  const Verdict verdict = gap.needed.empty() ? Verdict::unknown : Verdict::fails;
  for (FileCheck& file : report.files) lower_judgement(file.judgements[target], verdict);
  for (PackageCheck& package : report.packages)
    lower_judgement(package.gpus[target].judgement, verdict);
  report.verdict = worse_verdict(report.verdict, verdict);

  GpuAnswer& answer = report.answers[target];
  const std::string reason = gap.needed.empty() ? "the driver may not support this GPU"
                                                : format("this GPU needs {}", {gap.needed});
  if (answer.verdict == verdict) {
    answer.reason = format("{}, and {}", {reason, answer.reason});
  } else if (worse_verdict(answer.verdict, verdict) == verdict) {
    answer = {verdict, reason};
  }
}

Finding explain_gap(const DriverGap& gap, const Targets& gpus, const Driver& driver) {
  if (gap.needed.empty())
    return make_finding(
        gap.code,
        format("cannot tell whether {} supports {}", {driver_label(driver), target_labels(gpus)}),
        "Look the GPU up in the driver's list of supported products.");
  return make_finding(gap.code,
                      format("{} does not support {}", {driver_label(driver), target_labels(gpus)}),
                      format("Use {}.", {gap.needed}));
}

}  // namespace

std::optional<DriverGap> driver_gap(Capability gpu, const Driver& driver) {
  const Architecture* known = find_architecture(gpu);
  if (!known) return DriverGap{Code::coverage_unconfirmed, {}};
  if (!is_discrete(gpu)) return {};
  if (const Version first = first_driver_cuda(*known); driver.cuda < first)
    return DriverGap{Code::driver_too_old, driver_needed_for(first)};
  if (!driver_has_dropped(driver.version, gpu)) return {};
  return DriverGap{Code::driver_dropped_gpu,
                   format("driver {} or older", {last_driver_branch_for(gpu).value_or(0)})};
}

void hold_gpus_against_driver(CheckReport& report, const Driver& driver) {
  std::map<std::pair<Code, std::string>, Targets> by_gap;
  for (std::size_t i = 0; i < report.targets.size(); ++i) {
    const Target& gpu = report.targets[i];
    if (!gpu.arch.is_nvidia() || report.answers[i].verdict == Verdict::no_gpu_code) continue;
    const std::optional<DriverGap> gap = driver_gap(gpu.arch.capability(), driver);
    if (!gap) continue;
    lower_verdicts(report, i, *gap);
    by_gap[{gap->code, gap->needed}].push_back(gpu);
  }
  for (const auto& [gap, gpus] : by_gap)
    add(report.findings, explain_gap({gap.first, gap.second}, gpus, driver));
}

}  // namespace gpuprobe::check
