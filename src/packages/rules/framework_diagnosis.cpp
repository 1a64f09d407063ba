#include "packages/rules/framework_diagnosis.hpp"

#include <algorithm>

#include "binary/rules/answer_text.hpp"
#include "binary/rules/explanation.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::packages {
namespace {

std::string describe_build(const PackageCheck& check, const PackageLoading& loading) {
  constexpr const char* titles[] = {"CUDA", "ROCm", "DirectML", "the CPU only", "another API"};
  const Version toolkit = check.built_for == BuiltFor::cuda ? packages_toolkit(check) : Version();
  Strings parts{std::string(
      trim(format("built for {} {}", {titles[static_cast<int>(check.built_for)], toolkit})))};
  if (check.main.empty() && check.built_for == BuiltFor::cuda)
    parts[0] = "compiles its kernels at run time";
  if (check.built_for == BuiltFor::cpu && !check.parts.empty())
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
  if (has_computed(check)) parts.push_back("computed on " + check.answer.value().words);
  return join(parts, "; ");
}

// Its files are another build's now, which has the row that matters.
bool is_overwritten(const PackageCheck& check, const FrameworkFacts& facts) {
  return std::any_of(
      facts.packages.begin(), facts.packages.end(), [&check](const PackageCheck& other) {
        return check.built_for == BuiltFor::cpu && other.framework == check.framework &&
               find_code(other.installation, Code::package_conflict);
      });
}

// One GPU that it runs on is enough.
Findings judge_on_gpus(const Software& software, const FrameworkFacts& facts, bool may_fail,
                       FrameworkRow& row) {
  const Hosts hosts = facts.hosts.empty() ? Hosts{Host()} : hosts_that_count(facts.hosts, software);
  const std::vector<Assessment> assessments =
      facts.hosts.empty() ? std::vector{assess_without_gpu(software, {})} : assess(software, hosts);
  const Assessment* best = &assessments[0];
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    if (worse_verdict(assessments[i].verdict, best->verdict) != assessments[i].verdict)
      best = &assessments[i];
    if (row.reason.empty()) row.reason = brief_reason(assessments[i], hosts[i]);
  }
  Occasion occasion;
  occasion.has_alternative = may_fail || surely_runs(best->verdict);
  row.verdict = best->verdict;
  row.status = status_of(*best, occasion);
  row.without = left_out_parts(*best);
  if (const std::string left_out = left_out_text(*best);
      surely_runs(row.verdict) && !left_out.empty())
    row.summary += "; without " + left_out;
  return explain(assessments, hosts, occasion);
}

// With `may_fail`, the machine is ready without this package.
FrameworkRow judge_row(const FrameworkFacts& facts, std::size_t index, bool may_fail,
                       const Machine& machine, Findings& all_findings) {
  const PackageCheck& check = facts.packages[index];
  const std::string label = package_label(check.package());
  FrameworkRow row;
  row.name = check.package().name;
  row.version = check.package().version;
  row.built_for = check.built_for;
  row.summary = describe_build(check, facts.loadings[index]);
  row.libraries = facts.loadings[index].libraries;
  row.answer = check.answer;

  Findings findings = judge_on_gpus(software_of(check, facts.packages, true), facts, may_fail, row);
  add_all(findings, check.installation);
  const bool is_directml = check.built_for == BuiltFor::directml;
  const bool has_gpu =
      is_directml ? std::any_of(machine.devices.begin(), machine.devices.end(), runs_directml)
                  : count_usable(machine.devices) > 0 && !facts.hosts.empty();
  if (has_computed(check) && row.verdict == Verdict::no_gpu_code) row.verdict = Verdict::runs;
  row.ok = (has_gpu || has_computed(check)) &&
           (is_directml ? row.status == exit_yes : surely_runs(row.verdict));
  if (has_gpu && !row.ok && row.status == exit_yes && !may_fail) {
    row.status = exit_cannot_tell;
    row.reason = format("nothing shows that {} has code for this GPU", {label});
  }
  if (!row.ok && row.reason.empty())
    row.reason = format("{} has no {} to use", {label, is_directml ? "DirectML adapter" : "GPU"});
  if (is_directml && !has_gpu && !has_computed(check)) {
    row.status = exit_no;
    add(findings, Code::no_gpu, row.reason,
        "DirectML needs Windows or WSL, and a GPU with DirectX 12. Otherwise install a build for "
        "CUDA or ROCm.");
  }
  for (const Finding& finding : findings) row.worst = std::max(row.worst, finding.severity);
  add_all(all_findings, findings);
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
                     format("cannot tell whether {} will use the GPU: it has no kernels, and no "
                            "compiler that is known",
                            {package_label(*package)}),
                     "It may leave the GPU to a framework. Run "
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
  if (normal == "flashinfer") return package.package().name == "flashinfer-python";
  if (normal == "numba" && package.package().name == "numba-cuda") return true;
  if (normal == "triton") return is_triton(package.package().name);
  return (package.framework && (normal == normal_package_name(package.framework->module) ||
                                framework_installed_as(normal) == package.framework)) ||
         std::any_of(
             package.members.begin(), package.members.end(),
             [&normal](const Package* part) { return normal_package_name(part->name) == normal; });
}

bool has_row(const PackageCheck& package, const Strings& names) {
  return names.empty()
             ? package.role == PackageCheck::Role::leading && !is_library_wheel(package)
             : std::any_of(names.begin(), names.end(), [&package](const std::string& name) {
                 return is_called(package, name);
               });
}

std::vector<FrameworkRow> diagnose_frameworks(const FrameworkFacts& facts, const Strings& names,
                                              const Machine& machine, Findings& findings) {
  // A CPU build beside a framework for GPUs is mostly there for something else.
  const bool has_gpu_build =
      std::any_of(facts.packages.begin(), facts.packages.end(), [](const PackageCheck& check) {
        return has_row(check, {}) && check.built_for != BuiltFor::cpu;
      });
  std::vector<FrameworkRow> rows;
  Strings matched;
  for (std::size_t i = 0; i < facts.packages.size(); ++i) {
    const PackageCheck& check = facts.packages[i];
    for (const std::string& name : names) {
      if (is_called(check, name)) matched.push_back(name);
    }
    const bool may_fail = names.empty() && has_gpu_build && is_cpu_build(check);
    if (has_row(check, names) && !is_overwritten(check, facts))
      rows.push_back(judge_row(facts, i, may_fail, machine, findings));
  }
  for (const std::string& name : names) {
    if (!includes(matched, name)) add(findings, explain_unmatched_name(name, facts.all));
  }
  return rows;
}

}  // namespace gpuprobe::packages
