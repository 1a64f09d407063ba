#include "gpu/rules/coverage_findings.hpp"

#include <algorithm>
#include "base/platform.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {
namespace {

std::string describe_old_driver(string_view subject, const Version& toolkit, const Gpus& gpus) {
  const Driver& driver = gpus.front().driver;
  return format("{} needs {}, but {} {} {}",
                {subject, driver_needed_for({toolkit.major, 0}, driver), gpu_labels(gpus),
                 gpus.size() == 1 ? "has" : "have", driver_label(driver)});
}

std::string old_driver_fix(const Version& toolkit, const Driver& driver) {
  return format("Install {}, or build with a CUDA {} toolkit.",
                {driver_needed_for({toolkit.major, 0}, driver),
                 std::min(driver.cuda.major, toolkit.major - 1)});
}

}  // namespace

Problem describe(const Coverage& coverage, const Gpus& gpus, string_view subject, string_view built,
                 const JitRules& jit) {
  using Outcome = Coverage::Outcome;
  const std::string gpu = gpu_labels(gpus);
  const std::string driver = driver_label(gpus.front().driver);
  const auto problem = [&](Code code, const char* pattern, std::initializer_list<Piece> arguments) {
    return Problem{code, format("{} ({}) {}", {subject, built, format(pattern, arguments)})};
  };
  switch (coverage.outcome) {
    case Outcome::unconfirmed:
      return problem(Code::coverage_unconfirmed,
                     "may run on {}, but its vendor does not promise that", {gpu});
    case Outcome::compression:
      return problem(Code::driver_too_old,
                     coverage.needs == first_cuda_with_zstd
                         ? "is compressed with zstd, which is reported to need {}, and not {}"
                         : "was made with nvcc's --concat, which may need {}, and not {}",
                     {driver_needed_for(coverage.needs), driver});
    case Outcome::driver_too_old:
      return {Code::driver_too_old, describe_old_driver(format("{} is built with CUDA {}, which",
                                                               {subject, coverage.needs.major}),
                                                        coverage.needs, gpus)};
    case Outcome::ptx_too_new:
      return problem(Code::ptx_too_new,
                     "reaches {} only through PTX from CUDA {}, which {} cannot compile",
                     {gpu, coverage.needs, driver});
    case Outcome::no_ptx_compiler:
      return problem(Code::jit_disabled,
                     "reaches {} only through PTX, and the driver lacks libnvidia-ptxjitcompiler, "
                     "which compiles that",
                     {gpu});
    case Outcome::jit_disabled:
      return problem(Code::jit_disabled,
                     "reaches {} only through PTX, and {} forbids compiling that",
                     {gpu, jit.disabled_by});
    case Outcome::jit_forced:
      return problem(Code::no_kernel_image,
                     "has no PTX for {}, and CUDA_FORCE_PTX_JIT forbids its machine code", {gpu});
    default: return problem(Code::no_kernel_image, "has no code for {}", {gpu});
  }
}

std::optional<Finding> explain(const Coverage& coverage, const Gpu& gpu, string_view subject,
                               string_view built, string_view advice) {
  if (surely_runs(verdict_of(coverage))) return {};
  const Problem problem = describe(coverage, {gpu}, subject, built);
  const std::string fix =
      coverage.outcome == Coverage::Outcome::driver_too_old
          ? old_driver_fix(coverage.needs, gpu.driver)
      : coverage.needs ? format("{} Or install {}.", {advice, driver_needed_for(coverage.needs)})
                       : std::string(advice);
  return with_severity(make_finding(problem.code, problem.message, fix),
                       may_run(coverage) ? Severity::warning : Severity::error);
}

std::string compat_advice(const Version& cuda, const Gpus& gpus) {
  // A package supports the long-lived branches of the two majors before its own.
  const auto can_use_it = [&cuda](const Gpu& gpu) {
    const Strings words = split(lower(gpu.name), " -_");
    const bool is_for_data_centres =
        std::any_of(words.begin(), words.end(),
                    [](const std::string& word) {
                      return is_one_of(word, {"tesla", "t4", "a2", "a10", "a10g", "a16", "a40",
                                              "l4", "l20", "l40", "l40s"});
                    }) ||
        is_one_of(gpu.arch.text(), {"8.0", "9.0", "10.0", "10.3"});
    return is_for_data_centres &&
           first_version(gpu.driver.version).major >= (cuda.major >= 13 ? 535 : 470);
  };
  if (on_windows || gpus.empty() || !std::all_of(gpus.begin(), gpus.end(), can_use_it)) return {};
  return format(
      " On a data-centre GPU, the package cuda-compat-{}-{} does in place of a newer driver.",
      {cuda.major, std::max(cuda.minor, 0)});
}

Finding explain_old_driver(string_view compiler, const Version& toolkit, const Gpu& gpu) {
  return make_finding(Code::driver_too_old, describe_old_driver(compiler, toolkit, {gpu}),
                      old_driver_fix(toolkit, gpu.driver) + compat_advice(toolkit, {gpu}));
}

}  // namespace gpuprobe::gpu
