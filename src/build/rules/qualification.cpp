#include "build/rules/qualification.hpp"

#include <algorithm>

#include "gpu/rules/requirements.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::build {
namespace {

constexpr int most_machines_named = 10;

// Judges the GPUs of one machine, or one named GPU. Returns what is wrong with it, if anything.
Strings judge_machine(const Requirements& requirements, const Target* first, const Target* end,
                      Targets& qualified, Strings& left_out) {
  Strings faults;
  std::int64_t good = 0;
  std::int64_t all = 0;
  for (const Target* target = first; target != end; ++target) {
    const std::int64_t count = target->gpus_by_name.value_or(target->count);
    all += count;
    const std::string lack = shortfall(requirements, *target);
    if (lack.empty()) {
      good += count;
      qualified.push_back(*target);
    } else {
      faults.push_back(format("{} {}", {gpu_label(*target), lack}));
    }
  }
  const std::int64_t needed =
      first->machine.empty() && !first->gpus_by_name ? 1 : requirements.device_count.value_or(1);
  if (good >= needed || first->optional) {
    for (const std::string& fault : faults) left_out.push_back(fault);
    return {};
  }
  if (needed > 1) {
    faults.push_back(format(
        good == all ? "{} GPUs are required, but {} has {}"
                    : "{} GPUs are required, but {} has {} that qualify",
        {needed, first->machine.empty() ? "the machine with " + gpu_label(*first) : first->machine,
         good}));
  }
  return faults;
}

// The driver reserves up to 1 GiB, and a label leaves out what ECC takes as well.
void note_tight_memory(const Requirements& requirements, const Targets& targets,
                       Findings& findings) {
  Gpus tight;
  for (const Target& target : targets) {
    if (!target.gross_memory || !requirements.memory) continue;
    const std::int64_t margin = target.memory ? std::int64_t{1} << 30U : *target.gross_memory / 10;
    if (*requirements.memory > *target.gross_memory - margin) tight.push_back(target);
  }
  if (tight.empty()) return;
  add(findings, Severity::warning, Code::requirement_unmet,
      format("cannot tell whether {} gives CUDA {} of its {}",
             {gpu_labels(distinct(tight)), size_text(*requirements.memory),
              size_text(*tight[0].gross_memory)}),
      "Name a profile from `gpuprobe --json` on that machine, or ask for less.");
}

}  // namespace

Capability feature_floor(const Requirements& requirements) {
  Capability floor;
  for (const GpuFeature& feature : gpu_features) {
    if (includes(requirements.features, feature.name)) floor = std::max(floor, feature.first);
  }
  return floor;
}

Capability capability_floor(const Requirements& requirements) {
  Capability floor =
      std::max(feature_floor(requirements),
               capability_of(requirements.compute_capability).value_or(Capability()));
  for (const Architecture& known : architectures) {
    const Version last = last_cudnn_for(known.capability);
    if (known.capability >= floor && last &&
        Version{requirements.cudnn.major, requirements.cudnn.minor} > last)
      floor = sm(known.capability.number() + 1);
  }
  return floor;
}

Targets qualified_targets(const Requirements& requirements, const Targets& targets,
                          Findings& findings) {
  Targets qualified;
  Strings left_out;
  int failed = 0;
  const char* fix = "Use GPUs that meet gpuprobe_require(), or relax it.";
  for (std::size_t first = 0, end = 0; first < targets.size(); first = end) {
    const std::string& machine = targets[first].machine;
    for (++end; end < targets.size() && !machine.empty() && targets[end].machine == machine;) ++end;
    const Strings faults =
        judge_machine(requirements, &targets[first], targets.data() + end, qualified, left_out);
    if (faults.empty() || ++failed > most_machines_named) continue;
    for (const std::string& fault : faults) add(findings, Code::requirement_unmet, fault, fix);
  }
  if (failed > most_machines_named) {
    add(findings, Code::requirement_unmet,
        format("{} more GPUs do not meet the requirements", {failed - most_machines_named}), fix);
  }
  for (std::size_t i = 0; i < left_out.size() && i < most_machines_named; ++i) {
    add(findings, qualified.empty() ? Severity::error : Severity::note, Code::requirement_unmet,
        format(qualified.empty() ? "{}" : "{}, so it is left out", {left_out[i]}),
        qualified.empty() ? fix : "");
  }
  note_tight_memory(requirements, qualified, findings);
  return qualified;
}

}  // namespace gpuprobe::build
