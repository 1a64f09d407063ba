#include "build/rules/choices.hpp"

#include <algorithm>
#include <utility>

#include "build/rules/cuda_targets.hpp"
#include "build/rules/features.hpp"
#include "build/rules/own_list.hpp"
#include "build/rules/qualification.hpp"
#include "gpu/rules/coverage.hpp"
#include "loader/rules/library_versions.hpp"
#include "toolchain/rules/plan.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::build {
namespace {

void add_portable(const Situation& situation, Specialize specialize, Answer& answer) {
  const Requirements& needs = situation.request.requirements;
  const Compiler& compiler = situation.compiler;
  CudaChoice& choice = answer.cuda;
  for (const Capability gpu : portable_gpus(compiler, is_arm(situation.request.platform))) {
    if (can_meet(Target(gpu), needs, compiler)) choice.portable_gpus.push_back(gpu);
  }
  if (choice.portable_gpus.empty()) {
    add(answer.findings, Code::requirement_unmet,
        format("{} supports no GPU that meets the requirements", {compiler_label(compiler)}),
        "Use a newer toolkit, or relax gpuprobe_require().");
  } else if (!needs_suffix(needs)) {
    append_all(choice.targets, portable_targets(choice.portable_gpus, compiler, specialize));
  } else {
    append_all(choice.targets,
               portable_targets_with_suffix(choice.portable_gpus, compiler, specialize));
  }
}

// Each entry has to have the required features, be it machine code or PTX.
void require_of_list(const Situation& situation, Capability floor, string_view fix,
                     Answer& answer) {
  ArchList below;
  ArchList lacking;
  Strings features;
  for (const Arch& arch : answer.cuda.compiled) {
    const Strings missing =
        missing_features(arch, situation.request.requirements, situation.compiler);
    if (arch.capability < floor) {
      below.push_back(arch);
    } else if (!missing.empty()) {
      lacking.push_back(arch);
      for (const std::string& feature : missing) append_once(features, feature);
    }
  }
  if (!below.empty()) {
    add(answer.findings, Code::requirement_unmet,
        format("the code needs compute capability {}, but would be compiled for {}",
               {floor.version(), cmake_text(below)}),
        fix);
  }
  if (!lacking.empty()) {
    add(answer.findings, Code::requirement_unmet,
        format("the code needs {}, which {} does not compile for {}",
               {list_text(features, 4), compiler_label(situation.compiler), cmake_text(lacking)}),
        fix);
  }
}

void add_flags_to_list(const Situation& situation, Answer& answer) {
  CudaChoice& choice = answer.cuda;
  choice.compiled = choice.list;
  merge(choice.compiled, architectures_from_flags(situation, answer.findings));
  add(answer.findings, explain_rejected_entries(situation, choice.compiled));
}

// The plan of a compiler that does not know the GPUs after AVOID.
Plan plan_around_avoided(const Situation& situation, Targets& targets) {
  const TargetReading& reading = situation.facts.avoided;
  if (reading.failure) reject_entry_of("AVOID", *reading.failure);
  if (reading.set.native || reading.set.portable || !reading.set.amd.empty())
    reject(Code::bad_target,
           format("AVOID takes NVIDIA's GPUs, and not \"{}\"", {situation.request.variant.avoided}),
           "Name them, as in AVOID \"RTX 5090\" or AVOID 12.0.");
  ArchList avoided;
  for (const Target& target : reading.set.nvidia) merge(avoided, Arch{target.arch.capability()});
  Compiler compiler = situation.compiler;
  compiler.supported.clear();
  for (const Arch& arch : situation.compiler.supported) {
    if (!names_gpu(avoided, arch)) compiler.supported.push_back(arch);
  }
  for (Target& target : targets) {
    if (!names_gpu(avoided, {target.arch.capability()})) continue;
    target.form = Target::Form::best;
    target.suffix = 0;
    if (!best_entry(target, compiler))
      reject(Code::bad_target,
             format("{} is to be avoided, but {} has no older code that runs on it",
                    {gpu_label(target), compiler_label(compiler)}),
             "Take it out of AVOID, or out of the targets.");
  }
  Plan plan = plan_architectures(targets, compiler, situation.request.specialize);
  const auto is_asked_for = [](const Finding& finding) {
    return finding.severity != Severity::error &&
           (has_code(finding, Code::compiler_too_old) || has_code(finding, Code::jit));
  };
  plan.findings.erase(std::remove_if(plan.findings.begin(), plan.findings.end(), is_asked_for),
                      plan.findings.end());
  return plan;
}

void plan_list(const Situation& situation, const Strings& origins, Answer& answer) {
  const Request& request = situation.request;
  CudaChoice& choice = answer.cuda;
  if (choice.portable) add_portable(situation, request.specialize, answer);
  Plan plan = request.variant.avoided.empty()
                  ? plan_architectures(choice.targets, situation.compiler, request.specialize)
                  : plan_around_avoided(situation, choice.targets);
  for (Finding& finding : plan.findings) {
    if (blames_the_compiler(finding))
      finding.fix += other_compiler_advice(situation.facts, choice.targets);
    if (finding.severity == Severity::error || situation.precedence.targets_from_torch)
      finding.fix += format(" The GPUs are from {}.", {targets_variable(situation.precedence)});
    add(answer.findings, finding);
  }
  const auto unserved = [&](const Target& target) {
    return !best_entry(target, situation.compiler, request.specialize);
  };
  choice.targets.erase(std::remove_if(choice.targets.begin(), choice.targets.end(), unserved),
                       choice.targets.end());
  choice.list = plan.list;
  choice.reasons = plan.reasons;
  choice.value = cmake_text(plan.list);
  choice.origin = join(origins, ", ");
  choice.replaces_cmakes_default = !situation.precedence.replaced_default.empty();
  if (choice.replaces_cmakes_default)
    choice.origin +=
        format(", in place of CMake's default {}", {situation.precedence.replaced_default});
  add_flags_to_list(situation, answer);
  const bool by_flags = choice.compiled.size() > choice.list.size();
  require_of_list(situation, feature_floor(request.requirements),
                  by_flags ? "Take that out of the compiler's flags." : "Use a newer toolkit.",
                  answer);
}

// An inherited list chooses the architectures and nothing else, so this machine's GPUs count as
// they would without it.
void count_gpus_here(const Situation& situation, Answer& answer) {
  const ArchList& compiled = answer.cuda.compiled;
  const Targets here = local_targets(situation.facts, Vendor::nvidia);
  if (here.empty() && !fallback_targets(situation.request))
    use_fallback(situation,
                 make_finding(Code::no_gpu_fallback, "no NVIDIA GPU was found",
                              name_targets_advice("A100;H100")),
                 answer);
  const Targets qualified =
      qualified_targets(situation.request.requirements, here, answer.findings);
  check_list(answer.findings, compiled, qualified, situation.compiler, torch_variable,
             widening_advice(situation, compiled, qualified));
  append_all(answer.cuda.targets, covered_targets(compiled, qualified));
}

// A project's default looks like a list from the user's own cache script, so it is kept.
std::optional<Finding> explain_preset_list(const Situation& situation, const Answer& answer) {
  const CudaChoice& choice = answer.cuda;
  const TargetSet& named = answer.named;
  if (!situation.request.cuda_list_is_preset || situation.precedence.cuda.of_cmake_target ||
      (named.nvidia.empty() && !named.portable))
    return {};
  const ArchList planned =
      plan_architectures(choice.targets, situation.compiler, Specialize::off).list;
  if (planned.empty() || names_same_gpus(planned, choice.list)) return {};
  return make_finding(
      Code::list_not_applied,
      format("GPUPROBE_TARGETS asks for {}, but the cache already had CMAKE_CUDA_ARCHITECTURES={}, "
             "which is kept",
             {cmake_text(planned), choice.value}),
      "If that is only the project's default, configure with -DCMAKE_CUDA_ARCHITECTURES= so that "
      "GpuProbe chooses.");
}

// GPUs that the user has in mind, although the plan is not made for them.
void check_overlooked_gpus(const Situation& situation, Answer& answer) {
  const ArchList& compiled = answer.cuda.compiled;
  if (compiled.empty()) return;
  if (situation.precedence.targets_from_torch && !answer.named.native) {
    count_gpus_here(situation, answer);
  } else if (situation.precedence.cuda.kind == OwnList::Kind::native) {
    check_list(answer.findings, compiled, answer.named.nvidia, situation.compiler,
               "the list native", drop_native_advice);
  }
}

void keep_own_list(const Situation& situation, Answer& answer) {
  const Given& given = situation.precedence.cuda.given;
  CudaChoice& choice = answer.cuda;
  choice.value = given.value;
  choice.source = Choice::Source::own_list;
  choice.origin = format("kept from {}", {given.variable});
  if (!plans_for_cuda(situation)) return;
  Findings earlier = std::exchange(answer.findings, {});
  try {
    choice.list = read_own_list(given, situation.compiler);
    add_flags_to_list(situation, answer);
  } catch (const Error& error) {
    add(answer.findings, error.finding());
  }
  add_all(earlier, answer.findings, worst_severity_of(given, situation.request));
  answer.findings = earlier;
  if (choice.compiled.empty()) return;
  const Requirements& needs = situation.request.requirements;
  const std::string better =
      cmake_text(qualified_entries(choice.compiled, needs, situation.compiler, Specialize::off));
  require_of_list(situation, capability_floor(needs),
                  better.empty() ? format("Take that out of {}.", {given.variable})
                                 : format("Set {} to \"{}\".", {given.variable, better}),
                  answer);
  if (choice.portable) add_portable(situation, Specialize::off, answer);
  const std::optional<Finding> preset = explain_preset_list(situation, answer);
  add(answer.findings, preset);
  if (situation.request.variant.for_some_gpus) {
    choice.targets = covered_targets(choice.list, choice.targets);
    return;
  }
  check_list(answer.findings, choice.compiled, choice.targets, situation.compiler, given.variable,
             preset ? "" : widening_advice(situation, choice.compiled, choice.targets));
}

// A library that merely happens to be installed gets a note.
void check_libraries(const Situation& situation, const Gpus& gpus, Findings& findings) {
  const Request& request = situation.request;
  const LibraryFacts& libraries = situation.facts.libraries;
  const auto take = [&findings](const Library& library, bool is_used, const Findings& found) {
    if (can_build_with(library))
      add_all(findings, found, is_used ? Severity::warning : Severity::note);
  };
  const Libraries& found = libraries.found;
  take(found.cudnn, uses_cudnn(request), check_cudnn_support(found.cudnn.version, gpus));
  take(found.nccl, request.wants_nccl || request.requirements.nccl,
       check_nccl_support(libraries.nccl_toolkit, gpus));
  take(found.tensorrt, request.wants_tensorrt || request.requirements.tensorrt,
       check_tensorrt_support(found.tensorrt.version, gpus));
}

}  // namespace

void choose_cuda(const Situation& situation, Answer& answer) {
  const Request& request = situation.request;
  const OwnList::Kind own = situation.precedence.cuda.kind;
  const CudaTargets found = collect_cuda_targets(situation, answer);
  CudaChoice& choice = answer.cuda;
  choice.targets = qualified_targets(request.requirements, found.targets, answer.findings);
  for (Target& target : choice.targets) target = with_needed_suffix(target, request.requirements);
  choice.portable = found.portable;
  choice.source = found.source;
  choice.is_users_choice =
      found.source != Choice::Source::fallback && !situation.precedence.targets_from_torch;
  choice.expands_word = own == OwnList::Kind::native || own == OwnList::Kind::portable;
  if (own == OwnList::Kind::fixed) {
    keep_own_list(situation, answer);
  } else if (plans_for_cuda(situation)) {
    plan_list(situation, found.origins, answer);
    check_overlooked_gpus(situation, answer);
  }
  if (!choice.portable) check_libraries(situation, gpus_of(choice.targets), answer.findings);
}

}  // namespace gpuprobe::build
