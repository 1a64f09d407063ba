#include "packages/rules/answer_weighing.hpp"

#include <algorithm>

#include "binary/rules/assessment.hpp"
#include "formats/shell.hpp"

namespace gpuprobe::packages {
namespace {

using Step = FrameworkAnswer::Step;

void keep_only_partial(std::vector<Fault>& faults) {
  faults.erase(std::remove_if(faults.begin(), faults.end(),
                              [](const Fault& fault) { return fault.effect != Effect::partial; }),
               faults.end());
}

void drop_doubts_about_requirements(std::vector<Fault>& faults) {
  faults.erase(std::remove_if(faults.begin(), faults.end(),
                              [](const Fault& fault) {
                                return fault.effect == Effect::doubt &&
                                       has_code(fault.finding, Code::package_conflict);
                              }),
               faults.end());
}

// An operation shows that the framework loads, and that a compiler which it cannot do without
// works. It does not reach cuDNN, nor each file.
void take_yes(PackageCheck& check, bool files_agree) {
  const std::string label = package_label(check.package());
  keep_only_partial(check.faults);
  Findings kept;
  for (const Finding& finding : check.installation) {
    if (finding.severity != Severity::error) {
      kept.push_back(finding);
    } else if (has_code(finding, Code::cudnn_mismatch) ||
               has_code(finding, Code::package_conflict)) {
      check.faults.push_back({Effect::partial, finding, label,
                              label + " does not get the libraries that it was built for"});
    }
  }
  check.installation = kept;
  if (!files_agree) keep_only_partial(check.compilers.faults);
  for (Part& part : check.parts) part.is_seen_at_work = !files_agree;
}

// Releases that do not go together may or may not be what an import stumbles over.
bool cannot_load(const Software& software) {
  return std::any_of(software.faults.begin(), software.faults.end(), [](const Fault& fault) {
    return fault.effect == Effect::fails && fault.hosts.empty() &&
           !has_code(fault.finding, Code::package_conflict) &&
           !has_code(fault.finding, Code::cpu_only_build);
  });
}

Fault fault_in_own_words(const PackageCheck& check, const FrameworkAnswer& answer) {
  const std::string label = package_label(check.package());
  if (answer.outcome == FrameworkAnswer::Outcome::silent) {
    constexpr const char* steps[] = {"its import", "listing its GPUs", "an operation on the GPU"};
    const std::string reason =
        format("{} did not finish {} in time", {label, steps[static_cast<int>(answer.step)]});
    return {Effect::doubt,
            make_finding(Code::python_timeout, reason,
                         "Allow more time with --timeout, or read only files with --no-import."),
            label, reason};
  }
  constexpr const char* failures[] = {"cannot be imported", "sees no GPU", "fails on the GPU"};
  const std::string reason = format("{} {}", {label, failures[static_cast<int>(answer.step)]});
  return {Effect::fails,
          make_finding(Code::framework_fails,
                       answer.words.empty() ? reason + ", and does not say why"
                                            : format("{}: {}", {reason, answer.words}),
                       answer.step == Step::import
                           ? format("For the whole error, run: {} -c \"import {}\"",
                                    {shell_word(answer.python), answer.module})
                           : "Its files show no cause. Look at the variables below, and search "
                             "for that message."),
          label, reason};
}

}  // namespace

void take_answer(PackageCheck& check, const FrameworkAnswer& answer,
                 const std::vector<PackageCheck>& all, const Hosts& hosts) {
  const Software software = software_of(check, all, true);
  const std::vector<Assessment> by_files =
      hosts.empty() ? std::vector{assess_without_gpu(software, {})} : assess(software, hosts);
  const auto all_have = [&by_files](std::initializer_list<Verdict> verdicts) {
    return std::all_of(by_files.begin(), by_files.end(), [&](const Assessment& assessment) {
      return std::find(verdicts.begin(), verdicts.end(), assessment.verdict) != verdicts.end();
    });
  };
  check.answer = answer;
  if (answer.outcome == FrameworkAnswer::Outcome::works) {
    take_yes(check, !all_have({Verdict::fails, Verdict::unknown}));
    return;
  }
  const bool only_imports = answer.outcome == FrameworkAnswer::Outcome::imports;
  if (only_imports || answer.step != Step::import) drop_doubts_about_requirements(check.faults);
  if (only_imports) return;
  const bool machine_is_cause = hosts.empty() && answer.step != Step::import;
  // A lack of code for the GPU does not explain an import that fails.
  const bool files_show_cause =
      all_have({Verdict::fails}) &&
      (answer.step != Step::import || answer.outcome == FrameworkAnswer::Outcome::silent ||
       cannot_load(software));
  if (!machine_is_cause && !files_show_cause)
    check.faults.insert(check.faults.begin(), fault_in_own_words(check, answer));
}

}  // namespace gpuprobe::packages
