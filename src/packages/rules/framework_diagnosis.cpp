#include "packages/rules/framework_diagnosis.hpp"

#include <algorithm>

#include "gpu/device.hpp"
#include "packages/rules/package_findings.hpp"

namespace gpuprobe::packages {
namespace {

std::string describe_build(const PackageCheck& check, const PackageLoading& loading) {
  constexpr const char* titles[] = {"CUDA", "ROCm", "DirectML", "the CPU only"};
  const Version toolkit = check.built_for == BuiltFor::cuda ? packages_toolkit(check) : Version();
  Strings parts{std::string(
      trim(format("built for {} {}", {titles[static_cast<int>(check.built_for)], toolkit})))};
  if (check.built_for == BuiltFor::cpu && !check.files.empty())
    return "its GPU code cannot be read";
  Strings libraries;
  for (const LoadedPackageLibrary& library : loading.libraries) {
    const char* title = library.library == "cudnn"  ? "cuDNN"
                        : library.library == "nccl" ? "NCCL"
                                                    : "cuBLAS";
    const std::string name(trim(format("{} {}", {title, library.version})));
    libraries.push_back(library.owner ? name : format("{} from {}", {name, library.found.path}));
  }
  if (!libraries.empty()) parts.push_back("loads " + list_text(libraries, 3));
  if (loading.needs_preload && check.framework && check.framework->preload[0])
    parts.push_back(format("{} first", {check.framework->preload}));
  return join(parts, "; ");
}

// Its files are another build's now, which has the row that matters.
bool is_overwritten(const PackageCheck& check, const FrameworkFacts& facts) {
  return std::any_of(
      facts.packages.begin(), facts.packages.end(), [&check](const PackageCheck& other) {
        return check.built_for == BuiltFor::cpu && other.framework == check.framework &&
               find_code(other.faults, Code::package_conflict);
      });
}

Findings judge_gpu_build(const FrameworkFacts& facts, std::size_t index, const Machine& machine,
                         FrameworkRow& row) {
  const PackageCheck& check = facts.packages[index];
  bool runs_somewhere = false;
  for (std::size_t i = 0; i < facts.gpus.size(); ++i) {
    const Verdict verdict = package_verdict(check, i);
    const bool is_damaged = check.gpus[i].file && !check.gpus[i].file->code.damage.empty();
    runs_somewhere |= may_run(verdict) && verdict != Verdict::no_gpu_code && !is_damaged;
    if (!surely_runs(verdict) && verdict != Verdict::no_gpu_code && row.reason.empty())
      row.reason = brief_package_reason(facts.packages, index, i, facts.gpus);
  }
  row.ok = runs_somewhere && count_usable(machine.devices) > 0;
  if (!row.ok && row.reason.empty())
    row.reason = format("{} has no GPU to use", {package_label(check.package())});
  Findings findings;
  for (Finding finding : explain_package(facts.packages, index, facts.gpus)) {
    if (has_code(finding, Code::file_damaged)) finding.severity = Severity::error;
    add_all(findings, {finding},
            row.ok ? Severity::warning : Severity::error);  // One GPU that it runs on is enough.
  }
  Strings failing;
  for (const PackageOnGpu& gpu : check.gpus) {
    if (!gpu.failing_need || row.ok || !facts.packages[*gpu.failing_need].framework) continue;
    add_all(findings, explain_package(facts.packages, *gpu.failing_need, facts.gpus));
    append_once(failing, facts.packages[*gpu.failing_need].package().name);
  }
  if (!failing.empty()) row.summary += format("; fails because {} does", {list_text(failing, 3)});
  return findings;
}

FrameworkRow judge_row(const FrameworkFacts& facts, std::size_t index, bool named,
                       Diagnosis& diagnosis) {
  const PackageCheck& check = facts.packages[index];
  const std::string label = package_label(check.package());
  FrameworkRow row;
  row.name = check.package().name;
  row.version = check.package().version;
  row.built_for = check.built_for;
  row.summary = describe_build(check, facts.loadings[index]);
  row.libraries = facts.loadings[index].libraries;
  Findings findings;
  const Devices& devices = diagnosis.machine.devices;
  if (check.built_for == BuiltFor::directml) {
    findings = check.faults;
    row.ok = !has_error(findings) && std::any_of(devices.begin(), devices.end(), runs_directml);
    if (!row.ok) row.reason = label + " has no DirectML adapter to use";
    if (!row.ok && findings.empty())
      add(findings, Code::no_gpu, row.reason,
          "DirectML needs Windows or WSL, and a GPU with DirectX 12. Otherwise install a build for "
          "CUDA or ROCm.");
  } else if (check.built_for != BuiltFor::cpu || !check.files.empty()) {
    findings = judge_gpu_build(facts, index, diagnosis.machine, row);
  } else {
    row.reason = label + " is built for the CPU only";
    add(findings,
        with_severity(explain_cpu_build(check), named ? Severity::error : Severity::warning));
  }
  for (const Finding& finding : findings) row.worst = std::max(row.worst, finding.severity);
  add_all(diagnosis.findings, findings);
  return row;
}

Finding explain_unmatched_name(const std::string& name, const Packages& all) {
  const std::string normal = normal_package_name(name);
  Strings similar;
  for (const Package* package : all) {
    if (starts_with(package->name, normal + "-")) similar.push_back(package->name);
    if (normal_package_name(package->name) != normal) continue;
    return with_severity(
        make_finding(Code::kernels_unknown,
                     format("cannot tell whether {} will use the GPU: it has no compiled kernels",
                            {package_label(*package)}),
                     "It may compile them at run time, or leave the GPU to a framework. Run "
                     "`gpuprobe doctor` without a name, or `gpuprobe run` on your program."),
        Severity::error);
  }
  return make_finding(
      Code::package_not_found, format("{} is not installed in this environment", {name}),
      similar.empty() ? "Activate the environment that has it, or name that with --env."
                      : format("Did you mean {}?", {join(similar, " or ")}));
}

}  // namespace

bool is_called(const PackageCheck& package, const std::string& name) {
  const std::string normal = normal_package_name(name);
  return (package.framework && (normal == package.framework->module ||
                                framework_installed_as(normal) == package.framework)) ||
         std::any_of(package.parts.begin(), package.parts.end(), [&normal](const Package* part) {
           return normal_package_name(part->name) == normal;
         });
}

std::vector<FrameworkRow> diagnose_frameworks(const FrameworkFacts& facts, const Strings& names,
                                              Diagnosis& diagnosis) {
  std::vector<FrameworkRow> rows;
  Strings matched;
  for (std::size_t i = 0; i < facts.packages.size(); ++i) {
    const PackageCheck& check = facts.packages[i];
    bool named = false;
    for (const std::string& name : names) {
      if (is_called(check, name)) matched.push_back(name);
      named |= is_called(check, name);
    }
    if ((names.empty() ? check.role == PackageCheck::Role::leading : named) &&
        !is_overwritten(check, facts))
      rows.push_back(judge_row(facts, i, named, diagnosis));
  }
  for (const std::string& name : names) {
    if (!includes(matched, name)) add(diagnosis.findings, explain_unmatched_name(name, facts.all));
  }
  diagnosis.ok = diagnosis.ok && !has_error(diagnosis.findings);
  return rows;
}

}  // namespace gpuprobe::packages
