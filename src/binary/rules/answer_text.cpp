#include "binary/rules/answer_text.hpp"

#include "base/path.hpp"
#include "binary/rules/occasion.hpp"
#include "binary/rules/reach.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

std::string missing_code_text(const Cause& cause, const Host& host) {
  if (cause.effect == Effect::partial && cause.served > 0)
    return format("has code for it in {} of its {} source files", {cause.served, cause.total});
  const std::vector<Capability> served =
      host.arch.is_nvidia() ? served_cards(cause.file->code) : std::vector<Capability>();
  if (!served.empty() && host.arch.capability() < served.front())
    return format("needs {} or newer", {served.front().version()});
  if (!served.empty() && host.arch.capability() > served.back())
    return format("has no code for GPUs after {}", {served.back().version()});
  return "has no code for it";
}

std::string coverage_text(const Cause& cause, const Host& host) {
  using Outcome = Coverage::Outcome;
  const std::string driver = driver_needed_for(cause.coverage.needs, host.driver);
  switch (cause.coverage.outcome) {
    case Outcome::unconfirmed: return "may or may not have code for it";
    case Outcome::compression: return "may need " + driver;
    case Outcome::driver_too_old:
    case Outcome::ptx_too_new: return "needs " + driver;
    case Outcome::no_ptx_compiler:
      return "needs PTX, and the driver lacks libnvidia-ptxjitcompiler";
    case Outcome::jit_disabled:
      return format("needs PTX, which {} forbids", {host.jit.disabled_by});
    case Outcome::jit_forced: return "has no PTX, which CUDA_FORCE_PTX_JIT demands";
    default: return missing_code_text(cause, host);
  }
}

std::string hollow_text(const KernelsOnGpu& kernels) {
  if (!kernels.any_works) return "has no kernel that does any work there";
  const HollowKernel& first = kernels.hollow[0];
  return kernels.hollow.size() == 1
             ? format("has the kernel {}, which is {} there", {first.name, first.state})
             : format("has {} kernels that do nothing there", {kernels.hollow.size()});
}

// What follows the name of the cause's file.
std::string trouble_text(const Cause& cause, const CodeFile& file, const Host& host) {
  if (cause.kernels) return hollow_text(*cause.kernels);
  switch (cause.obstacle) {
    case Obstacle::other_vendor:
      return format("is built for {}'s GPUs", {host.arch.is_nvidia() ? "AMD" : "NVIDIA"});
    case Obstacle::other_processor:
      return format("is built for {}, and not for {}", {file.code.processor, host.processor});
    case Obstacle::library_dropped_gpu:
      return format("links {}, which has no code for it", {library_without_gpu(file.code, host)});
    case Obstacle::damage: return "cannot be read";
    case Obstacle::unjudged_kernels: return "has a kernel that may do no work there";
    default: return coverage_text(cause, host);
  }
}

}  // namespace

std::string subject_of(const Cause& cause) {
  const Part& part = *cause.part;
  if (part.package.empty() || cause.obstacle == Obstacle::damage) return cause.file->path;
  const bool is_whole = part.role == Part::Role::core && cause.effect != Effect::meant &&
                        cause.obstacle != Obstacle::hollow_kernels;
  return is_whole ? part.package : format("{} of {}", {file_name(cause.file->path), part.package});
}

std::string part_name(const Cause& cause) {
  return cause.fault ? cause.fault->part : cause.file ? cause.file->path : "";
}

std::string brief_reason(const Cause& cause, const Host& host) {
  if (cause.fault) return cause.fault->reason;
  if (cause.file)
    return format("{} {}", {subject_of(cause), trouble_text(cause, *cause.file, host)});
  switch (cause.obstacle) {
    case Obstacle::gpu_unknown_to_driver: return "the driver may not support this GPU";
    case Obstacle::driver_before_gpu:
      return "this GPU needs " + driver_needed_for(cause.coverage.needs);
    case Obstacle::driver_dropped_gpu:
      return format("this GPU needs driver {} or older",
                    {last_driver_branch_for(host.arch.capability()).value_or(0)});
    default: return "this machine cannot use the GPU now";
  }
}

std::string brief_reason(const Assessment& assessment, const Host& host) {
  Strings of_host;
  Strings of_software;
  for (const Cause& cause : assessment.causes) {
    if (cause.effect == Effect::meant || verdict_of(cause.effect) != assessment.verdict) continue;
    Strings& reasons = cause.file || cause.fault ? of_software : of_host;
    // Each of these is about another feature.
    if (reasons.empty() || (cause.fault && !cause.fault->hosts.empty()))
      append_once(reasons, brief_reason(cause, host));
  }
  append_all(of_host, of_software);
  return join(of_host, ", and ");
}

Strings left_out_parts(const Assessment& assessment) {
  Strings parts;
  for (const Cause& cause : assessment.causes) {
    if (cause.effect == Effect::meant && assessment.verdict != Verdict::fails)
      append_once(parts, cause.file->path);
  }
  return parts;
}

std::string left_out_text(const Assessment& assessment) {
  Strings whole;
  Strings in_part;
  bool keeps_kernels = false;
  for (const Cause& cause : assessment.causes) {
    if (cause.effect != Effect::meant) continue;
    const string_view name = file_name(cause.file->path);
    const bool file_works = may_run(cause.coverage) && cause.obstacle == Obstacle::coverage;
    append_once(file_works ? in_part : whole, name);
    keeps_kernels |= file_works && cause.served > 0;
  }
  std::string kernels =
      in_part.empty()
          ? ""
          : format("{} kernels of {}", {keeps_kernels ? "some" : "the", list_text(in_part, 2)});
  if (whole.empty()) return kernels;
  return format(kernels.empty() ? "{}" : "{}, and {}", {list_text(whole, 3), kernels});
}

std::string answer_text(const Assessment& assessment, const Host& host) {
  const std::string left_out = left_out_text(assessment);
  const std::string without = left_out.empty() ? "" : ", without " + left_out;
  switch (assessment.verdict) {
    case Verdict::runs: return "yes" + without;
    case Verdict::jit: return "yes, once the driver has compiled its PTX" + without;
    case Verdict::partial: return "partly: " + brief_reason(assessment, host);
    case Verdict::fails: return "no, " + brief_reason(assessment, host);
    case Verdict::unknown: return "cannot tell, " + brief_reason(assessment, host);
    case Verdict::no_gpu_code: break;
  }
  return "there is no GPU code to run";
}

}  // namespace gpuprobe::binary
