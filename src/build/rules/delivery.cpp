#include "build/rules/delivery.hpp"

#include <algorithm>

#include "build/rules/own_list.hpp"
#include "gpu/rules/coverage.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::build {
namespace {

struct Losses {
  Strings compiled_at_start;
  Strings without_code;

  [[nodiscard]] bool any() const { return !compiled_at_start.empty() || !without_code.empty(); }
};

Losses losses_of(const ArchList& list, const CudaChoice& plan) {
  Losses losses;
  if (list.empty()) return losses;
  const auto compare = [&](const GpuArch& gpu, const std::string& label) {
    const Verdict got = verdict_of(cover(list, {}, Target(gpu)));
    const Verdict planned = verdict_of(cover(plan.compiled, {}, Target(gpu)));
    if (got == Verdict::jit && planned == Verdict::runs)
      append_once(losses.compiled_at_start, label);
    if (got == Verdict::fails && planned != Verdict::fails) append_once(losses.without_code, label);
  };
  for (const Target& target : distinct(plan.targets)) compare(target.arch, gpu_label(target));
  if (plan.portable)
    compare(
        Capability{std::max(list.back().capability, plan.compiled.back().capability).major + 1, 0},
        "later GPUs");
  return losses;
}

std::string compiled_text(const Delivery& delivery) {
  const ArchList& list = delivery.answer.cuda.compiled;
  return list.empty() ? "the compiler's default" : cmake_text(list);
}

std::string cmake_targets_text(const Delivery& delivery) {
  return list_text(delivery.request.variant.cmake_targets, 2);
}

bool should_follow_plan(const Variant& variant) {
  return variant.has_gpu_code && !variant.planned_apart && !variant.for_some_gpus;
}

// The project has seen the plan, and has taken machine code out of it for this target.
bool is_narrowed(const Delivery& delivery, const CudaChoice& plan) {
  const ArchList& list = delivery.answer.cuda.compiled;
  return delivery.request.variant.beside_planned && !list.empty() &&
         std::all_of(list.begin(), list.end(), [&plan](const Arch& arch) {
           return !arch.real || names_gpu(plan.compiled, arch);
         });
}

std::optional<Finding> find_unapplied_list(const CudaChoice& plan,
                                           const std::vector<Delivery>& deliveries) {
  if (plan.compiled.empty()) return {};
  const Delivery* first = nullptr;
  Strings texts;
  Losses losses;
  bool all_narrowed = true;
  for (const Delivery& delivery : deliveries) {
    if (!should_follow_plan(delivery.request.variant)) continue;
    const Losses own = losses_of(delivery.answer.cuda.compiled, plan);
    if (!own.any() && names_same_gpus(delivery.answer.cuda.compiled, plan.compiled)) continue;
    if (!first) first = &delivery;
    all_narrowed &= is_narrowed(delivery, plan);
    append_once(texts,
                format("{} for {}", {cmake_targets_text(delivery), compiled_text(delivery)}));
    for (const std::string& gpu : own.compiled_at_start) append_once(losses.compiled_at_start, gpu);
    for (const std::string& gpu : own.without_code) append_once(losses.without_code, gpu);
  }
  if (!first) return {};
  // The lines before it have said which targets get what.
  const std::string planned = cmake_text(plan.compiled);
  std::string message = texts.size() == 1
                            ? format("the project compiles {} in place of {}", {texts[0], planned})
                            : format("the project compiles for {} lists of its own in place of {}",
                                     {texts.size(), planned});
  if (!losses.without_code.empty())
    message += format(". That leaves out {}", {list_text(losses.without_code, 4)});
  if (!losses.compiled_at_start.empty())
    message += format(". The driver has to JIT-compile it for {}",
                      {list_text(losses.compiled_at_start, 4)});
  if (all_narrowed)
    return with_severity(
        make_finding(Code::list_not_applied, message,
                     "The project has narrowed this list itself, as for a compiler's bug. Look for "
                     "its reason before you change that."),
        plan.is_users_choice && losses.any() ? Severity::warning : Severity::note);
  // Where GPUs lose code, the fix adds to the project's list, so that no other GPU loses any.
  ArchList better = plan.compiled;
  if (losses.any() && !has_error(first->answer.findings))
    merge(better, first->answer.cuda.compiled);
  const bool matters = plan.is_users_choice && (losses.any() || first->request.project.injected);
  return with_severity(
      make_finding(Code::list_not_applied, message, project_list_advice(first->request, better)),
      matters ? Severity::warning : Severity::note);
}

}  // namespace

Strings delivery_lines(const std::vector<Delivery>& deliveries) {
  Strings lines;
  for (const Delivery& delivery : deliveries) {
    const Variant& variant = delivery.request.variant;
    // A variant may differ in its list for HIP alone.
    if (variant.has_gpu_code && !delivery.answer.cuda.value.empty())
      append_once(lines, printable(format("compiling for {}: {}", {compiled_text(delivery),
                                                                   cmake_targets_text(delivery)})));
    const std::string& hip =
        variant.hip_list.empty() ? delivery.answer.hip.value : variant.hip_list;
    if (variant.has_hip_code && !hip.empty())
      append_once(lines, printable(format("compiling for {}: {}",
                                          {is_false(hip) ? "the HIP compiler's default" : hip,
                                           cmake_targets_text(delivery)})));
  }
  return lines;
}

Findings judge_deliveries(const CudaChoice& plan, const std::vector<Delivery>& deliveries) {
  Findings findings;
  add(findings, find_unapplied_list(plan, deliveries));
  const bool explained = !findings.empty() && findings[0].severity == Severity::warning;
  for (const Delivery& delivery : deliveries) {
    for (Finding finding : delivery.answer.findings) {
      // These follow from the list that was not applied, whose finding has the fix.
      const bool follows = explained && should_follow_plan(delivery.request.variant);
      if (follows && has_code(finding, Code::jit)) continue;
      if (follows && (has_code(finding, Code::no_kernel_image) || blames_the_compiler(finding)))
        finding.fix.clear();
      add(findings, finding);
    }
  }
  return findings;
}

}  // namespace gpuprobe::build
