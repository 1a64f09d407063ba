#include "check/rules/check_answer.hpp"

#include "binary/rules/file_findings.hpp"
#include "gpu/rules/coverage_findings.hpp"
#include "gpu/tables/releases.hpp"
#include "packages/rules/package_findings.hpp"

namespace gpuprobe::check {
namespace {

// Of equally bad causes, the first is named.
template <class Reason>
void lower_answer(GpuAnswer& answer, Verdict verdict, Reason reason) {
  if (worse_verdict(answer.verdict, verdict) == answer.verdict) return;
  answer = {verdict, surely_runs(verdict) ? std::string() : reason()};
}

GpuAnswer answer_for(const CheckReport& report, std::size_t target) {
  GpuAnswer answer;
  for (std::size_t i = 0; i < report.packages.size(); ++i) {
    if (report.packages[i].role != PackageCheck::Role::leading) continue;
    lower_answer(answer, package_verdict(report.packages[i], target),
                 [&] { return brief_package_reason(report.packages, i, target, report.targets); });
  }
  for (const FileCheck* file : report.loose_files) {
    const Judgement& judgement = file->judgements[target];
    lower_answer(answer, file->code.damage.empty() ? judgement.verdict : Verdict::unknown, [&] {
      return format("{} {}",
                    {file->path, brief_reason(judgement, file->code, report.targets[target])});
    });
  }
  for (const Obstacle& obstacle : report.obstacles)
    lower_answer(answer, obstacle.verdict, [&] { return obstacle.reason; });
  return answer;
}

// Unlike explain_old_driver(), it names no GPU.
Finding explain_named_driver(const std::string& reason, Version needed, const Driver& driver,
                             Maker maker) {
  return make_finding(Code::driver_too_old,
                      format("{}, and not {}", {reason, driver_label(driver)}),
                      old_driver_fix(driver_needed_for(needed), driver, maker));
}

// Only a warning, since a file without GPU code may well do without CUDA.
void warn_of_linked_toolkits(CheckReport& report, const Driver& driver) {
  for (const FileCheck* file : report.loose_files) {
    const Version toolkit = file->code.linked_toolkit;
    if (has_gpu_code(file->code) || !driver_is_too_old(driver.cuda, toolkit)) continue;
    const std::string reason = format("{} has no GPU code, but its calls to CUDA {} need {}",
                                      {file->path, toolkit.major, driver_needed_for(toolkit)});
    add(report.findings,
        with_severity(explain_named_driver(reason, toolkit, driver, file->code.maker),
                      Severity::warning));
  }
}

}  // namespace

DeviceCode joined_code(const std::vector<const FileCheck*>& files) {
  DeviceCode code;
  for (const FileCheck* file : files)
    code.fat_binaries.insert(code.fat_binaries.end(), file->code.fat_binaries.begin(),
                             file->code.fat_binaries.end());
  return code;
}

Strings generations_served_by_any(const std::vector<const FileCheck*>& files, bool partly) {
  Strings generations;
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    for (const std::string& generation : served_generations((*file)->code, partly))
      append_once(generations, generation);
  }
  return generations;
}

void conclude_check(CheckReport& report) {
  std::vector<FileCheck> troubled;
  for (std::size_t i = 0; i < report.packages.size(); ++i) {
    const PackageCheck& package = report.packages[i];
    if (package.role != PackageCheck::Role::leading) continue;
    add_all(report.findings, explain_package(report.packages, i, report.targets));
    report.verdict = worse_verdict(report.verdict, package_verdict(package));
  }
  for (const FileCheck& file : report.files) {
    if (file.code.damage.empty() || !report.targets.empty()) continue;
    troubled.push_back(file);  // Without targets, no package's verdict speaks of it.
    report.verdict = worse_verdict(report.verdict, Verdict::unknown);
  }
  for (const FileCheck* file : report.loose_files) {
    report.verdict = worse_verdict(report.verdict, file_verdict(*file));
    if (!report.targets.empty() && !surely_runs(file_verdict(*file))) troubled.push_back(*file);
  }
  add_all(report.findings, explain_files(troubled, report.targets));
  for (const Target& target : report.targets) {
    if (target.arch.is_nvidia()) warn_of_linked_toolkits(report, target.driver);
  }
  for (const Obstacle& obstacle : report.obstacles)
    report.verdict = worse_verdict(report.verdict, obstacle.verdict);
  for (std::size_t i = 0; i < report.targets.size(); ++i)
    report.answers.push_back(answer_for(report, i));
}

void hold_code_against_driver(CheckReport& report, const Driver& driver) {
  const auto hold = [&](const std::string& name, const FileCheck& oldest) {
    const Version needed = oldest_driver_for(oldest.code);
    if (!driver_is_too_old(driver.cuda, needed)) return;
    const std::string reason = format("{} needs {}", {name, driver_needed_for(needed)});
    report.obstacles.push_back({Verdict::fails, reason});
    add(report.findings, explain_named_driver(reason, needed, driver, oldest.code.maker));
  };
  for (const PackageCheck& package : report.packages) {
    if (package.role == PackageCheck::Role::leading && !package.main.empty())
      hold(package_label(package.package()), *package.main.back());
  }
  for (const FileCheck* file : report.loose_files) hold(file->path, *file);
  warn_of_linked_toolkits(report, driver);
}

}  // namespace gpuprobe::check
