#include "cli/named_gpus.hpp"

#include "check/rules/supposed_driver.hpp"
#include "fleet/target_list.hpp"
#include "gpu/tables/releases.hpp"
#include "machine/evidence.hpp"
#include "machine/gpus.hpp"
#include "startup/rules/verification.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::cli {
namespace {

Targets local_gpus(const Isolation& isolation, bool demanded, Findings& findings) {
  const Machine machine = survey_gpus(Depth::enough, isolation);
  Targets targets = machine_targets(machine, Vendor::nvidia);
  append_all(targets, machine_targets(machine, Vendor::amd));
  for (Target& target : targets) target = with_jit_variables(target, read_jit_variables());
  for (const Finding& finding : machine.findings) {
    // Without a GPU the files are listed, unless the user wanted a verdict or the driver hung.
    const bool is_error = targets.empty() && (demanded || is_probe_fault(finding));
    if (is_error || !has_code(finding, Code::no_gpu))
      add_all(findings, {finding}, is_error ? Severity::error : Severity::warning);
  }
  return targets;
}

}  // namespace

NamedGpus read_named_gpus(const Strings& given, const Isolation& isolation, Findings& findings,
                          const std::optional<Driver>& driver) {
  const Compiler compiler = generic_compiler();
  TargetSet set = read_target_list(given.empty() ? "native" : join(given, ";"), {}, compiler,
                                   findings, ProfileLoader::BadFiles::counted_as_broken);
  NamedGpus gpus{std::move(set.nvidia), std::move(set.machines), set.native};
  if (set.native) {
    const Targets local = local_gpus(isolation, !given.empty(), findings);
    gpus.all.insert(gpus.all.begin(), local.begin(), local.end());
  }
  append_all(gpus.all, set.amd);
  if (set.portable) {
    for (const Capability gpu : portable_gpus(compiler, false)) {
      if (!driver || !driver_gap(gpu, *driver)) gpus.all.emplace_back(gpu);
    }
    append_all(gpus.all, portable_hip_targets({}));
  }
  for (Target& target : gpus.all) {  // 90a and 8.6+PTX name the same GPUs as 90 and 8.6.
    target.form = Target::Form::best;
    target.suffix = 0;
    target.optional = false;
    if (driver && target.arch.is_nvidia()) target.driver = *driver;
  }
  return gpus;
}

Driver parse_driver(const std::string& text) {
  const Version cuda = Version::parse(text) ? cuda_of_driver(text) : Version();
  if (!cuda)
    reject(Code::bad_input,
           format("--driver is \"{}\", which is not the version of a driver from {} on",
                  {text, cuda_releases[0].driver_branch}),
           "Give the number that nvidia-smi shows as Driver Version, such as 535 or 535.54.03.");
  return {text, cuda, {}};
}

std::string arch_key(const Target& target) {
  return target.arch.is_nvidia() ? format("sm_{}", {target.arch.capability().number()})
                                 : target.arch.text();
}

Strings column_titles(const Targets& targets) {
  constexpr std::size_t longest = 10;
  Strings titles;
  for (const Target& target : targets) {
    const bool has_short_name =
        !target.name.empty() && target.name.size() <= longest && target.machine.empty();
    const std::string base = has_short_name ? target.name : target.arch.text();
    std::string title = base;
    // Two machines with one kind of GPU have a column each when their drivers differ.
    for (int n = 2; includes(titles, title); ++n) title = format("{} #{}", {base, n});
    titles.push_back(title);
  }
  return titles;
}

}  // namespace gpuprobe::cli
