#include "packages/rules/compiler_fit.hpp"

#include <algorithm>

#include "binary/rules/advice.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::packages {
namespace {

using Output = RunTimeCompiler::Output;
using Target = RunTimeCompiler::Target;

struct Trouble {
  Effect effect;
  Code code;
  std::string lack;    ///< What the use needs: "a newer ptxas".
  std::string detail;  ///< Why.
  std::string fix;
};

Version toolkit_release(const RunTimeCompiler& compiler) {
  return {compiler.release.major, compiler.release.minor};
}

std::string compiler_label(const RunTimeCompiler& compiler) {
  return format("its {} {} ({})", {compiler.name, compiler.release, compiler.path});
}

Capability target_for(const RunTimeCompiler& compiler, const Architecture& gpu) {
  std::optional<Capability> nearest;
  Capability newest;
  for (const Architecture& known : architectures) {
    if (!toolkit_supports(toolkit_release(compiler), known)) continue;
    newest = known.capability;
    if (known.capability <= gpu.capability) nearest = known.capability;
  }
  if (compiler.target == Target::nearest) return nearest.value_or(gpu.capability);
  return compiler.target == Target::capped && !gpu.tegra ? std::min(newest, gpu.capability)
                                                         : gpu.capability;
}

Trouble for_unknown_target(const RunTimeCompiler& compiler, const Architecture& gpu) {
  const bool is_too_old = toolkit_release(compiler) < gpu.first_toolkit;
  // A package may ask for an older GPU's PTX, but nothing brings back a GPU that was dropped.
  return {is_too_old && compiler.target == Target::unknown ? Effect::doubt : Effect::fails,
          is_too_old ? Code::compiler_too_old : Code::gpu_too_old,
          format(is_too_old ? "a newer {}" : "an older {}", {compiler.name}),
          format("{} does not know {}", {compiler_label(compiler), gpu.capability.version()}),
          format(is_too_old ? "{} CUDA {} or newer." : "{} CUDA {} or older.",
                 {compiler.remedy, is_too_old ? gpu.first_toolkit : gpu.last_toolkit})};
}

std::optional<Trouble> for_output(const RunTimeCompiler& compiler, const Architecture& gpu,
                                  const Arch& code, const Host& host) {
  using Outcome = Coverage::Outcome;
  const Coverage coverage = cover(code, provenance_of(toolkit_release(compiler)), host, host.jit);
  if (may_run(coverage)) return {};
  if (coverage.outcome == Outcome::no_image) return for_unknown_target(compiler, gpu);
  const char* output = code.ptx ? "PTX" : "machine code";
  if (!coverage.needs)
    return Trouble{
        Effect::fails, Code::jit_disabled, format("a driver that takes {}", {output}),
        format("{} writes {}, which the driver is set to refuse",
               {compiler_label(compiler), output}),
        "Unset CUDA_DISABLE_PTX_JIT and CUDA_FORCE_PTX_JIT, and install the whole driver."};
  const std::string other =
      format("{} CUDA {}.", {compiler.remedy, code.ptx ? format("{} or older", {host.driver.cuda})
                                                       : format("{}", {host.driver.cuda.major})});
  const std::string driver = driver_advice(coverage.needs, {host}, {});
  return Trouble{
      Effect::fails,
      coverage.outcome == Outcome::ptx_too_new ? Code::ptx_too_new : Code::driver_too_old,
      driver_needed_for(coverage.needs, host.driver),
      format("{} writes {} that {} cannot load",
             {compiler_label(compiler), output, driver_label(host.driver)}),
      driver.empty() ? other
                     : format("{}, or {}{}", {driver, lower(other.substr(0, 1)), other.substr(1)})};
}

std::optional<Trouble> find_trouble(const RunTimeCompiler& compiler, const Host& host) {
  const Architecture* gpu = find_architecture(host.arch.capability());
  if (!gpu || compiler.release.minor < 0)
    return Trouble{Effect::doubt, Code::coverage_unconfirmed, format("another {}", {compiler.name}),
                   gpu ? format("{} does not say its release", {compiler.path})
                       : "this GPU is newer than gpuprobe's tables",
                   "Run it to find out."};
  const Capability target = target_for(compiler, *gpu);
  const Architecture* asked_for = find_architecture(target);
  if (!asked_for || !toolkit_supports(toolkit_release(compiler), *asked_for))
    return for_unknown_target(compiler, *gpu);
  if (compiler.output == Output::ptx) return for_output(compiler, *gpu, ptx_code(target), host);
  std::optional<Trouble> trouble = for_output(compiler, *gpu, machine_code(target), host);
  if (trouble || compiler.output == Output::machine_code) return trouble;
  trouble = for_output(compiler, *gpu, ptx_code(target), host);
  if (trouble) trouble->effect = Effect::doubt;
  return trouble;
}

std::vector<Trouble> find_troubles(const RunTimeCompiler& compiler, const Host& host) {
  std::vector<Trouble> troubles;
  if (!compiler.path.empty()) {
    if (std::optional<Trouble> trouble = find_trouble(compiler, host)) {
      if (compiler.has_stand_in) trouble->effect = Effect::doubt;
      troubles.push_back(*trouble);
    }
  }
  for (const MissingHelper& helper : compiler.missing)
    troubles.push_back({helper.effect, Code::compiler_missing, helper.name,
                        format("it needs {}, which cannot be found", {helper.name}), helper.fix});
  return troubles;
}

Fault fault_of(const Trouble& trouble, const RunTimeCompiler& compiler, const std::string& package,
               const Hosts& hosts) {
  const bool is_sure = trouble.effect != Effect::doubt;
  const std::string message = format(!is_sure ? "cannot tell whether {} works on {}: {}"
                                     : trouble.effect == Effect::partial
                                         ? "some kernels of {} cannot be compiled for {}: {}"
                                         : "{} does not work on {}: {}",
                                     {compiler.use, gpu_labels(gpus_of(hosts)), trouble.detail});
  return {is_sure && !compiler.is_essential ? Effect::partial : trouble.effect,
          make_finding(trouble.code, message, trouble.fix),
          package,
          format(is_sure ? "{} needs {}" : "{} may need {}", {compiler.use, trouble.lack}),
          false,
          hosts};
}

}  // namespace

void fit_compiler(const RunTimeCompiler& compiler, const std::string& package, const Hosts& hosts,
                  CompilerFit& fit) {
  std::vector<std::pair<Trouble, Hosts>> shared;
  for (const Host& host : nvidia_only(hosts)) {
    if (host.arch.capability() < compiler.from || host.arch.capability() >= compiler.before)
      continue;
    const std::vector<Trouble> troubles = find_troubles(compiler, host);
    if (troubles.empty() && compiler.is_essential && !compiler.path.empty())
      fit.compiles_for.push_back(host);
    for (const Trouble& trouble : troubles) {
      const auto same = std::find_if(shared.begin(), shared.end(), [&trouble](const auto& other) {
        return other.first.detail == trouble.detail && other.first.fix == trouble.fix;
      });
      (same == shared.end() ? shared.emplace_back(trouble, Hosts()) : *same).second.push_back(host);
    }
  }
  for (const auto& [trouble, on] : shared)
    fit.faults.push_back(fault_of(trouble, compiler, package, on));
}

}  // namespace gpuprobe::packages
