#include "build/rules/decide.hpp"

#include <algorithm>

#include "build/rules/choices.hpp"
#include "gpu/device.hpp"
#include "gpu/rules/image_requirements.hpp"
#include "gpu/rules/requirements.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "toolchain/rules/compiler_faults.hpp"
#include "toolchain/rules/plan.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::build {
namespace {

Findings check_software(const Requirements& needs, const Facts& facts) {
  Findings findings;
  const Compiler& compiler = facts.cuda.compiler;
  require_version(findings, "CUDA", needs.cuda, compiler.toolkit, compiler.path,
                  "Install a newer toolkit, and name its nvcc in CMAKE_CUDA_COMPILER.");
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = facts.libraries.found.*kind.member;
    require_version(
        findings, kind.title, needs.*kind.requirement, library.version,
        can_build_with(library) ? library.path : "",
        format("Install it with its headers, and name its folder in {}_ROOT.", {upper(kind.key)}));
  }
  return findings;
}

int count_devices(const Facts& facts, const Answer& answer) {
  const bool both = answer.hip.wanted;
  if (!facts.machine)
    return both ? answer.named.devices_of_both_vendors : answer.named.devices_of_one_vendor;
  return count_usable(facts.machine->devices,
                      !both && is_cuda_machine(*facts.machine) ? "nvidia" : "");
}

// A variant's faults stop the configure only where they would stop the user's build.
void relax_for_variant(const Variant& variant, Findings& findings) {
  Findings kept;
  for (const Finding& finding : findings) {
    if (variant.held_to_requirements || !has_code(finding, Code::requirement_unmet))
      add_all(kept, {finding}, variant.built_by_default ? Severity::error : Severity::warning);
  }
  findings = kept;
}

}  // namespace

Compiler planning_compiler(const Compiler& found) {
  return found.path.empty() ? generic_compiler() : found;
}

bool needs_hip_trial(const Request& request, const Facts& facts) {
  if (request.purpose != Request::Purpose::build || request.hip.enabled) return false;
  return uses_hip(request, apply_precedence(request, facts.cuda.compiler)) ||
         !facts.targets.set.amd.empty() || !local_targets(facts, Vendor::amd).empty() ||
         facts.cuda.compiler.path.empty();
}

Answer decide(const Request& request, const Facts& facts) {
  Answer answer;
  const ToolchainVerdict toolchain =
      judge_cuda_toolchain(request.cuda, request.platform, facts.cuda);
  answer.cuda_works = toolchain.works;
  add_all(answer.findings, toolchain.of_toolkit, worst_severity_of(request.cuda.path, request));
  add_all(answer.findings, toolchain.of_host_compiler);
  if (!request.project.injected) add_all(answer.findings, facts.libraries.findings);
  add_all(answer.findings, facts.cudnn_faults, Severity::warning);
  const Findings unmet = check_software(request.requirements, facts);
  answer.software_suffices = !has_error(unmet);
  add_all(answer.findings, unmet);

  const Compiler compiler = planning_compiler(facts.cuda.compiler);
  const Precedence precedence = apply_precedence(request, compiler);
  answer.named = usable_targets(request, precedence, facts.targets, compiler, answer.findings);
  answer.paths = answer.named.paths;
  if (!request.image_requirements.empty())
    add_all(answer.findings,
            check_image_requirements(request.image_requirements, gpus_of(answer.named.nvidia)));
  const Situation situation{request, facts, precedence, compiler};
  if (request.purpose != Request::Purpose::hip_list) choose_cuda(situation, answer);
  choose_hip(situation, answer);
  answer.hip_works =
      !facts.hip.path.empty() && (request.hip.enabled || !has_failed(facts.hip.trial));
  if (const std::optional<Finding> fault = explain_hip_trial(facts.hip); fault && !answer.hip_works)
    add_all(answer.findings, {*fault},
            answer.hip.wanted || !answer.named.amd.empty() ? Severity::warning : Severity::note);
  answer.device_count = count_devices(facts, answer);
  relax_for_variant(request.variant, answer.findings);
  return answer;
}

bool wants_other_compilers(const Answer& answer) {
  return std::any_of(answer.findings.begin(), answer.findings.end(), blames_the_compiler);
}

bool counts_amd(const Answer& answer) {
  const bool has_cuda_gpus = !answer.cuda.targets.empty() || !answer.cuda.compiled.empty();
  const bool only_gpus_here = answer.hip.source == Choice::Source::detection && !has_cuda_gpus;
  return answer.hip.wanted || !answer.named.amd.empty() || only_gpus_here;
}

bool counts_nvidia(const Request& request, const Answer& answer) {
  if (!counts_amd(answer) || request.cuda.enabled || answer.cuda.source == Choice::Source::own_list)
    return true;
  return !only_amd(answer.named) && answer.cuda.source != Choice::Source::fallback &&
         answer.cuda.source != Choice::Source::none;
}

Build build_of(const Request& request, const Facts& facts, const Answer& answer) {
  Build build;
  build.architectures = cmake_text(answer.cuda.compiled);
  // A CUDA program must not pass for one that runs on AMD's GPUs because ROCm is installed.
  if (answer.hip.wanted || !answer.named.amd.empty() || !answer.cuda_works)
    build.hip_architectures = cmake_text(answer.hip.list);
  if (answer.cuda_works) build.cuda = facts.cuda.compiler.toolkit;
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = facts.libraries.found.*kind.member;
    if (can_build_with(library)) build.*kind.built_with = library.version;
  }
  build.requirements = request.requirements;
  return build;
}

}  // namespace gpuprobe::build
