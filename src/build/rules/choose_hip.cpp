#include "build/rules/choices.hpp"

#include "build/rules/qualification.hpp"
#include "gpu/rules/coverage.hpp"
#include "gpu/rules/coverage_findings.hpp"
#include "gpu/rules/requirements.hpp"
#include "toolchain/rules/hip_plan.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::build {
namespace {

void add_named_amd(Targets& targets, const TargetSet& set, const GfxList& supported,
                   const Requirements& needs) {
  append_all(targets, set.amd);
  if (!set.portable) return;
  for (const Target& target : portable_hip_targets(supported)) {
    if (shortfall(needs, target).empty()) targets.push_back(target);
  }
}

Targets collect_hip_targets(const Situation& situation, Answer& answer) {
  const GfxList& supported = situation.facts.hip.supported;
  const Requirements& needs = situation.request.requirements;
  const OwnList::Kind own = situation.precedence.hip.kind;
  HipChoice& choice = answer.hip;
  Targets targets;
  if (own != OwnList::Kind::native) add_named_amd(targets, answer.named, supported, needs);
  choice.source = Choice::Source::named_targets;
  choice.origin = format("from {}", {targets_variable(situation.precedence)});
  if (own != OwnList::Kind::native && !answer.named.native && !targets.empty()) return targets;

  const Targets detected = local_targets(situation.facts, Vendor::amd);
  append_all(targets, detected);
  Findings ignored;
  if (!plan_hip_architectures(detected, supported, ignored).empty()) {
    choice.source = Choice::Source::detection;
    choice.origin = "detected through KFD";
  } else if (own != OwnList::Kind::fixed && answer.named.amd.empty()) {
    // ROCm that merely happens to be installed must not disturb a CUDA project.
    TargetSet fallback;
    if (choice.wanted) {
      fallback = use_fallback(
          situation,
          make_finding(Code::no_gpu_fallback, "no AMD GPU that the HIP compiler supports was found",
                       name_targets_advice("MI250X;RX 7900 XTX")),
          answer);
    }
    fallback.portable |= fallback.amd.empty();
    add_named_amd(targets, fallback, supported, needs);
    choice.source = Choice::Source::fallback;
    choice.origin = "from the fallback";
  }
  return targets;
}

void keep_own_hip_list(const Given& given, HipChoice& choice, Findings& findings) {
  choice.value = given.value;
  choice.list = parse_gfx_list(given.value);
  choice.source = Choice::Source::own_list;
  choice.origin = format("kept from {}", {given.variable});
  if (choice.list.empty()) return;
  GfxList better = choice.list;
  for (const Target& target : choice.targets) {
    if (!surely_runs(verdict_of(cover(choice.list, target)))) better.push_back(target.arch.gfx());
  }
  const std::string fix =
      format("Set {} to \"{}\".", {given.variable, cmake_text(acceptable_list(better))});
  Findings found;
  for (const Target& target : distinct(choice.targets))
    add(found, explain(cover(choice.list, target), target, given.variable, given.value, fix));
  add_all(findings, found, Severity::warning);
}

}  // namespace

void choose_hip(const Situation& situation, Answer& answer) {
  const Request& request = situation.request;
  const OwnList& own = situation.precedence.hip;
  const bool amd_named = !answer.named.amd.empty();
  HipChoice& choice = answer.hip;
  choice.wanted = uses_hip(request, situation.precedence);
  choice.expands_word = own.kind == OwnList::Kind::native;
  if (situation.facts.hip.path.empty() && !request.wants_hip && !amd_named) return;

  Findings findings;
  choice.targets =
      qualified_targets(request.requirements, collect_hip_targets(situation, answer), findings);
  if (own.kind == OwnList::Kind::fixed) {
    keep_own_hip_list(own.given, choice, findings);
    if (request.variant.hip_list_is_flags && is_false(own.given.value))
      add(findings, Code::list_not_applied,
          format("{} name no architecture, so the HIP compiler guesses from this machine",
                 {own.given.variable}),
          "Find GpuProbe before find_package(hip), and name the GPUs in GPUPROBE_TARGETS. Or set "
          "GPU_TARGETS.");
    for (const Gfx& gfx : choice.list) {
      const std::string lack = shortfall(request.requirements, Target(gfx));
      if (!lack.empty())
        add(findings, Code::requirement_unmet, format("{} {}", {gfx.name, lack}),
            format("Take it out of {}.", {own.given.variable}));
    }
  } else {
    choice.list = plan_hip_architectures(choice.targets, situation.facts.hip.supported, findings);
    choice.value = cmake_text(choice.list);
    // A generation may lose some of its members, but not all.
    if (choice.list.empty() && amd_named) {
      for (Finding& finding : findings) finding.severity = Severity::error;
    }
  }
  if (choice.list.empty() && choice.source == Choice::Source::fallback &&
      !request.requirements.features.empty())
    add(findings, Code::requirement_unmet, "no AMD GPU has the required features",
        "Relax gpuprobe_require(), or build without HIP.");
  if (choice.wanted || amd_named) add_all(answer.findings, findings);
}

}  // namespace gpuprobe::build
