#include "gpu/rules/coverage_findings.hpp"

#include <algorithm>

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {

std::string rebuild_advice(const Targets& gpus) {
  const bool nvidia = gpus.front().arch.is_nvidia();
  Strings entries;
  Version first_toolkit;
  Version last_toolkit;
  for (const Target& gpu : gpus) {
    append_once(entries, gpu.arch.is_nvidia() ? std::to_string(gpu.arch.capability().number())
                                              : gpu.arch.text());
    const Architecture* known =
        gpu.arch.is_nvidia() ? find_architecture(gpu.arch.capability()) : nullptr;
    if (!known) continue;
    first_toolkit = std::max(first_toolkit, known->first_toolkit);
    if (known->last_toolkit && (!last_toolkit || known->last_toolkit < last_toolkit))
      last_toolkit = known->last_toolkit;
  }
  std::string advice = format(
      "Rebuild with -DCMAKE_{}_ARCHITECTURES={}, or keep your other GPUs and add {} to your list "
      "or to GPUPROBE_TARGETS.",
      {nvidia ? "CUDA" : "HIP", format(entries.size() == 1 ? "{}" : "\"{}\"", {join(entries, ";")}),
       entries.size() == 1 ? "that" : "those"});
  if (last_toolkit)
    return format("{} CUDA {} is the last toolkit that supports {}.",
                  {advice, last_toolkit, entries.size() == 1 ? "this GPU" : "the oldest of them"});
  return first_toolkit ? format("{} That needs CUDA {} or newer.", {advice, first_toolkit})
                       : advice;
}

std::optional<Finding> explain(const Coverage& coverage, const Targets& gpus, string_view subject,
                               string_view built, string_view advice, Maker maker) {
  using Outcome = Coverage::Outcome;
  const Target& target = gpus.front();
  const std::string gpu = target_labels(gpus);
  const std::string driver = driver_label(target.driver);
  const std::string newer = driver_needed_for(coverage.needs);
  const auto finding = [&](Code code, string_view problem, string_view fix) {
    return with_severity(make_finding(code, format("{} ({}) {}", {subject, built, problem}), fix),
                         may_run(coverage) ? Severity::warning : Severity::error);
  };
  switch (coverage.outcome) {
    case Outcome::real:
    case Outcome::jit: break;
    case Outcome::unconfirmed:
      return finding(Code::coverage_unconfirmed,
                     format("may run on {}, but its vendor does not promise that", {gpu}), advice);
    case Outcome::compression:
      return finding(
          Code::driver_too_old,
          format(coverage.needs == first_cuda_with_zstd
                     ? "is compressed with zstd, which is reported to need {}, and not {}"
                     : "was made with nvcc's --concat, which may need {}, and not {}",
                 {newer, driver}),
          format(maker != Maker::user ? "Install {}."
                 : coverage.needs == first_cuda_with_zstd
                     ? "Install {}, or rebuild with nvcc's --compress-mode=speed."
                     : "Install {}, or rebuild without --concat.",
                 {newer}));
    case Outcome::driver_too_old:
      return explain_old_driver(
          format("{} is built with CUDA {}, which", {subject, coverage.needs.major}),
          coverage.needs, gpus, maker);
    case Outcome::ptx_too_new:
      return finding(Code::ptx_too_new,
                     format("reaches {} only through PTX from CUDA {}, which {} cannot compile",
                            {gpu, coverage.needs, driver}),
                     format("{} Or install {}.", {advice, newer}));
    case Outcome::jit_disabled:
      return finding(Code::jit_disabled,
                     format("reaches {} only through PTX, and {} forbids compiling that",
                            {gpu, target.jit_disabled_by}),
                     format("Unset {}. Or: {}", {target.jit_disabled_by, advice}));
    case Outcome::jit_forced:
      return finding(
          Code::no_kernel_image,
          format("has no PTX for {}, and CUDA_FORCE_PTX_JIT forbids its machine code", {gpu}),
          "Unset CUDA_FORCE_PTX_JIT.");
    case Outcome::no_image:
      return finding(Code::no_kernel_image, format("has no code for {}", {gpu}), advice);
  }
  return {};
}

Finding explain_old_driver(string_view subject, const Version& toolkit, const Targets& gpus,
                           Maker maker) {
  const Target& target = gpus.front();
  const std::string newer = driver_needed_for({toolkit.major, 0});
  return make_finding(Code::driver_too_old,
                      format("{} needs {}, but {} {} {}",
                             {subject, newer, target_labels(gpus),
                              gpus.size() == 1 ? "has" : "have", driver_label(target.driver)}),
                      old_driver_fix(newer, target.driver, maker));
}

std::string old_driver_fix(string_view newer, const Driver& driver, Maker maker) {
  return format(maker == Maker::user ? "Install {}, or build with a CUDA {} toolkit."
                                     : "Install {}, or a build of it for CUDA {}.",
                {newer, driver.cuda.major});
}

}  // namespace gpuprobe::gpu
