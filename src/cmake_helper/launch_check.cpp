#include "cmake_helper/launch_check.hpp"

#include <algorithm>

#include "kernels/assembly.hpp"
#include "kernels/rules/launch_findings.hpp"

namespace gpuprobe::cmake_helper {
namespace {

template <class List>
bool has_architecture(const List& gpus, const Gpu& gpu) {
  return std::any_of(gpus.begin(), gpus.end(),
                     [&gpu](const Gpu& other) { return other.arch == gpu.arch; });
}

// The build's GPUs come first, and then those that only an ON names.
struct LaunchSurvey {
  Hosts gpus;
  std::size_t of_build = 0;
  std::vector<KernelReport> kernels = {};
  Findings findings = {};
};

LaunchSurvey survey_launches(const std::vector<const CodeFile*>& files, const Hosts& hosts,
                             const KernelRules& rules, const std::string& ptxas) {
  LaunchSurvey survey{hosts, hosts.size()};
  std::vector<Pattern> patterns;
  for (const ExpectedLaunch& expected : rules.launches) {
    patterns.push_back(expected.kernels);
    for (const Gpu& gpu : expected.on) {
      if (!has_architecture(survey.gpus, gpu)) survey.gpus.emplace_back(gpu);
    }
  }
  ObjectChoice choice;
  choice.takes = [](const FatBinary& source) { return !source.is_nvidias; };
  UnlistedCode unlisted;
  for (const CodeFile* file : files) {
    const FileKernelReader reader(file->path, file->code, choice);
    FileKernels units = reader.read_all();
    add_all(survey.findings, assemble_ptx(reader, units, {ptxas, survey.gpus, patterns}));
    add(survey.findings, explain_unreadable_kernels(*file, units));
    unlisted.add(*file);
    for (KernelReport& kernel : report_kernels(*file, units, survey.gpus))
      survey.kernels.push_back(std::move(kernel));
  }
  add(survey.findings, unlisted.explain());
  return survey;
}

// A gap that the build is not to blame for, or that the check of the whole file judges.
bool is_passed_over(const ExpectedLaunch& expected, const KernelReport& kernel, std::size_t index,
                    const LaunchSurvey& survey, const KernelRules& rules) {
  const KernelOnGpu& there = kernel.gpus[index];
  if (is_excepted(expected.exceptions, kernel, survey.gpus[index])) return true;
  if (!is_hollow(there.state)) return false;
  return index >= survey.of_build || (there.object.empty() && expected.on.empty()) ||
         is_excepted(rules.exceptions, kernel, survey.gpus[index]);
}

Findings check_launch(const std::string& target, const ExpectedLaunch& expected,
                      const LaunchSurvey& survey, const KernelRules& rules) {
  LaunchFindings answers(expected.launch);
  bool any_kernel = false;
  Strings not_built_for;
  for (const KernelReport& kernel : survey.kernels) {
    if (!matches_kernel(expected.kernels, kernel)) continue;
    any_kernel = true;
    for (std::size_t i = 0; i < survey.gpus.size(); ++i) {
      const Host& gpu = survey.gpus[i];
      if (expected.on.empty() ? i >= survey.of_build : !has_architecture(expected.on, gpu))
        continue;
      if (!is_passed_over(expected, kernel, i, survey, rules)) {
        answers.judge(kernel, i, gpu);
      } else if (i >= survey.of_build && is_hollow(kernel.gpus[i].state)) {
        append_once(not_built_for, gpu_label(gpu));
      }
    }
  }
  Findings findings = answers.findings();
  const std::string& pattern = expected.kernels.text();
  for (Finding& finding : findings) {
    if (finding.severity == Severity::error)
      finding.fix += format(
          " The launch is that of gpuprobe_expect_launch({} KERNEL \"{}\"), so change it there "
          "too.",
          {target, pattern});
  }
  if (!any_kernel)
    add(findings, Code::bad_input,
        format("gpuprobe_expect_launch: no kernel of {} matches \"{}\"", {target, pattern}),
        "`gpuprobe kernels --verbose` shows their names. If a kernel group has it, make the call "
        "only where the group is built.");
  if (!not_built_for.empty())
    add(findings, Severity::note, Code::kernels_unknown,
        format("the launch of \"{}\" is not checked on {}, which this build is not for",
               {pattern, list_text(not_built_for, 4)}),
        "");
  return findings;
}

}  // namespace

Findings check_launches(const std::string& target, const std::vector<const CodeFile*>& files,
                        const Hosts& hosts, const KernelRules& rules, const std::string& ptxas) {
  if (rules.launches.empty()) return {};
  const LaunchSurvey survey = survey_launches(files, hosts, rules, ptxas);
  Findings findings = survey.findings;
  for (const ExpectedLaunch& expected : rules.launches)
    add_all(findings, check_launch(target, expected, survey, rules));
  return findings;
}

}  // namespace gpuprobe::cmake_helper
