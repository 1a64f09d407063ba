#include "packages/rules/package_findings.hpp"

#include <algorithm>

#include "binary/rules/file_findings.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::packages {
namespace {

// The newest of the package's other builds that suits all of `gpus` and their drivers.
Version other_build_for(const Package& package, const Targets& gpus) {
  for (auto build = package.other_builds.rbegin(); build != package.other_builds.rend(); ++build) {
    ArchList list;
    for (const Capability capability : build->second) list.push_back({capability, 0, true, false});
    const auto suits = [&](const Target& gpu) {
      return cover(list, provenance_of(build->first), gpu).outcome == Coverage::Outcome::real;
    };
    if (build->first != package.cuda && std::all_of(gpus.begin(), gpus.end(), suits))
      return build->first;
  }
  return {};
}

std::string advice_for_missing_code(const PackageCheck& check, const Targets& gpus) {
  const std::string& name = check.package().name;
  if (!gpus[0].arch.is_nvidia() || check.built_for == BuiltFor::rocm)
    return format("Install a build of {} for {} that has code for {}.",
                  {name, gpus[0].arch.is_nvidia() ? "CUDA" : "ROCm", target_labels(gpus)});
  const Architecture* known = find_architecture(gpus[0].arch.capability());
  const Version toolkit = packages_toolkit(check);
  if (known && known->last_toolkit && known->last_toolkit.major < toolkit.major)
    return format("Install a build of {} for CUDA {}, which may mean an older release.",
                  {name, known->last_toolkit.major});
  if (known && toolkit.minor >= 0 && toolkit < known->first_toolkit)
    return format("Install a release of {} that is built with CUDA {} or newer.",
                  {name, known->first_toolkit});
  return format("Install a release of {} that has code for {}, or build it from source.",
                {name, gpus.size() == 1 ? "this GPU" : "these GPUs"});
}

std::string advice_for(const PackageCheck& check, const Coverage& obstacle, const Targets& gpus) {
  const Package& package = check.package();
  const Version build = other_build_for(package, gpus);
  const std::string other = format("the build of {} for CUDA {}, whose version ends in +cu{}{}",
                                   {package_label(package), build, build.major, build.minor});
  if (obstacle.needs) {
    // A driver runs the machine code of its whole major version, but compiles no newer PTX.
    const Version& driver = gpus[0].driver.cuda;
    const Version newest =
        obstacle.outcome == Coverage::Outcome::driver_too_old ? Version{driver.major} : driver;
    return format(
        "Install {}, or {}.",
        {driver_needed_for(obstacle.needs),
         build ? other : format("a build of {} for CUDA {} or older", {package.name, newest})});
  }
  return build ? format("Install {}.", {other}) : advice_for_missing_code(check, gpus);
}

Findings explain_own_code(const PackageCheck& check, const std::vector<std::size_t>& indices,
                          const Targets& targets) {
  // GPUs that are too old and GPUs that are too new need different builds.
  std::map<std::pair<const FileCheck*, std::string>, std::vector<std::size_t>> by_cause;
  for (const std::size_t i : indices) {
    const PackageOnGpu& gpu = check.gpus[i];
    by_cause[{gpu.file, brief_reason(gpu.judgement, gpu.file->code, targets[i])}].push_back(i);
  }
  Findings findings;
  for (const auto& [cause, group] : by_cause) {
    const DeviceCode& code = cause.first->code;
    FileCheck subject{
        code.damage.empty() ? package_label(check.package()) : cause.first->path, code, {}};
    Targets gpus;
    for (const std::size_t i : group) {
      gpus.push_back(targets[i]);
      subject.judgements.push_back(check.gpus[i].judgement);
    }
    for (Finding finding : explain_files({subject}, gpus)) {
      const Coverage& obstacle = subject.judgements[0].obstacle;
      if (!code.damage.empty()) {
        finding.fix = format("Run: {}", {reinstall_command(check.package())});
      } else if (!check.package().built_here &&
                 (obstacle.needs || obstacle.outcome == Coverage::Outcome::no_image)) {
        finding.fix = advice_for(check, obstacle, gpus);
      }
      add(findings, finding);
    }
  }
  return findings;
}

}  // namespace

Findings explain_package(const std::vector<PackageCheck>& packages, std::size_t index,
                         const Targets& targets) {
  const PackageCheck& check = packages[index];
  std::map<std::size_t, std::vector<std::size_t>> targets_by_package;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const PackageOnGpu& gpu = check.gpus[i];
    if (gpu.failing_need || (gpu.file && !surely_runs(gpu.judgement.verdict)))
      targets_by_package[gpu.failing_need.value_or(index)].push_back(i);
  }
  Findings findings = check.faults;
  for (auto& [culprit, indices] : targets_by_package) {
    // A framework has a finding of its own, which must not come twice with other GPUs in it.
    if (culprit == index || !packages[culprit].framework)
      add_all(findings, explain_own_code(packages[culprit], indices, targets));
  }
  return findings;
}

std::string brief_package_reason(const std::vector<PackageCheck>& packages, std::size_t index,
                                 std::size_t target, const Targets& targets) {
  const PackageCheck& check = packages[packages[index].gpus[target].failing_need.value_or(index)];
  const PackageOnGpu& gpu = check.gpus[target];
  const bool code_is_why =
      gpu.file && (gpu.judgement.verdict == Verdict::fails || !has_error(check.faults));
  return format("{} {}", {package_label(check.package()),
                          code_is_why ? brief_reason(gpu.judgement, gpu.file->code, targets[target])
                          : find_code(check.faults, Code::cpu_only_build)
                              ? "is built for the CPU only"
                              : "does not load as it is installed"});
}

Finding explain_cpu_build(const PackageCheck& package) {
  return make_finding(
      Code::cpu_only_build,
      format("{} is built for the CPU only: it has no code for NVIDIA's or AMD's GPUs",
             {package_label(package.package())}),
      package.framework ? package.framework->gpu_build
                        : "Install a build of it that has GPU code.");
}

}  // namespace gpuprobe::packages
