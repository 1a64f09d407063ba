#include "check/rules/check_report.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include "binary/rules/answer_text.hpp"
#include "binary/rules/explanation.hpp"

namespace gpuprobe::check {
namespace {

class ReportMaker {
 public:
  ReportMaker(std::unique_ptr<const CheckFacts> facts, const Destinations& destinations)
      : facts_(*facts), destinations_(destinations) {
    report_.facts = std::move(facts);
    report_.driver = destinations.driver;
    report_.this_machine_is_unknown = destinations.this_machine_is_unknown;
    const bool wants_gpu = facts_.wants_gpu_code || !destinations.hosts.empty();
    for (const PackageCheck& package : facts_.packages)
      report_.of_packages.push_back(software_of(package, facts_.packages, wants_gpu));
    deciding_.push_back(&facts_.start);
    for (std::size_t i = 0; i < facts_.packages.size(); ++i) {
      if (facts_.packages[i].role == PackageCheck::Role::leading)
        deciding_.push_back(&report_.of_packages[i]);
    }
    deciding_.push_back(&facts_.loose);
  }

  CheckReport run(const Occasion& occasion) {
    const Hosts counted = counted_hosts();
    report_.hosts = distinct(counted);
    for (const Host& host : report_.hosts)
      report_.answers.push_back(
          assess_all([&host](const Software& software) { return assess(software, host); }));
    if (counted.empty())
      report_.on_any_gpu = assess_all([this](const Software& software) {
        return assess_without_gpu(software, report_.driver);
      });
    for (const Software& software : report_.of_packages)
      report_.package_rows.push_back(row_of(software));
    for (const CodeFile& file : facts_.files) report_.file_rows[&file] = row_of({{{{&file}}}, {}});
    judge_machines(counted);
    write_findings(occasion);
    conclude(occasion);
    return std::move(report_);
  }

 private:
  template <class Assess>
  [[nodiscard]] Assessment assess_all(Assess assess_one) const {
    std::vector<Assessment> assessments;
    assessments.reserve(deciding_.size());
    for (const Software* software : deciding_) assessments.push_back(assess_one(*software));
    return joined(assessments);
  }

  // A machine may have another vendor's GPU beside the one that the software is for, and `portable`
  // has both. Each GPU that was named counts.
  [[nodiscard]] Hosts counted_hosts() const {
    const auto has_code = [this](Vendor vendor) {
      return std::any_of(deciding_.begin(), deciding_.end(), [vendor](const Software* software) {
        return has_code_for(*software, vendor);
      });
    };
    const bool for_nvidia = has_code(Vendor::nvidia);
    if (for_nvidia == has_code(Vendor::amd)) return destinations_.hosts;

    const auto group_of = [](const Host& host) {
      return host.is_of_portable ? string_view("portable") : string_view(host.machine);
    };
    std::unordered_set<string_view> with_that_vendor;
    for (const Host& host : destinations_.hosts) {
      if (host.arch.is_nvidia() == for_nvidia && !group_of(host).empty())
        with_that_vendor.insert(group_of(host));
    }
    Hosts counted;
    for (const Host& host : destinations_.hosts) {
      if (host.arch.is_nvidia() == for_nvidia || with_that_vendor.count(group_of(host)) == 0)
        counted.push_back(host);
    }
    return counted;
  }

  [[nodiscard]] ReportRow row_of(const Software& software) const {
    ReportRow row;
    if (report_.hosts.empty()) row.verdict = assess_without_gpu(software, report_.driver).verdict;
    for (const Assessment& assessment : assess(software, report_.hosts)) {
      const bool is_from_code = std::any_of(
          assessment.causes.begin(), assessment.causes.end(),
          [](const Cause& cause) { return cause.file && cause.effect != Effect::meant; });
      row.cells.push_back({assessment.verdict, assessment.served, assessment.total, is_from_code});
      row.verdict = worse_verdict(row.verdict, assessment.verdict);
    }
    return row;
  }

  // A job may get any GPU of a machine, so the worst decides.
  void judge_machines(const Hosts& counted) {
    std::unordered_map<string_view, std::size_t> worst_answers;
    Strings reasons;
    bool needs_gpu = false;
    for (std::size_t i = 0; i < report_.hosts.size(); ++i) {
      reasons.push_back(brief_reason(report_.answers[i], report_.hosts[i]));
      needs_gpu |= report_.answers[i].verdict != Verdict::no_gpu_code;
    }
    for (const Host& host : counted) {
      for (std::size_t i = 0; i < report_.hosts.size(); ++i) {
        if (!treated_alike(report_.hosts[i], host)) continue;
        std::size_t& worst = worst_answers.try_emplace(host.machine, i).first->second;
        const Verdict so_far = report_.answers[worst].verdict;
        if (worse_verdict(so_far, report_.answers[i].verdict) != so_far) worst = i;
      }
    }
    for (const FleetMachine& machine : destinations_.machines) {
      if (is_cpu_node(machine)) continue;
      const bool is_broken =
          machine.has_unknown_gpu || (machine.fault && !has_code(*machine.fault, Code::no_gpu));
      MachineVerdict entry{machine, Verdict::no_gpu_code, ""};
      if (needs_gpu && (is_broken || machine.gpus == 0))
        entry = {machine, is_broken ? Verdict::unknown : Verdict::fails,
                 is_broken ? "the machine has a fault, or a GPU that is not known"
                           : "the machine has no GPU"};
      if (const auto found = worst_answers.find(machine.name); found != worst_answers.end()) {
        const Verdict of_gpus = report_.answers[found->second].verdict;
        if (worse_verdict(entry.verdict, of_gpus) != entry.verdict)
          entry = {machine, of_gpus, reasons[found->second]};
      }
      report_.machines.push_back(std::move(entry));
    }
  }

  void write_findings(const Occasion& occasion) {
    Findings& findings = report_.findings;
    findings = destinations_.findings;
    add_all(findings, facts_.remarks);
    add_all(findings, report_.hosts.empty()
                          ? explain({report_.on_any_gpu}, {any_gpu_with(report_.driver)}, occasion)
                          : explain(report_.answers, report_.hosts, occasion));
    for (const PackageCheck& package : facts_.packages) {
      if (package.role == PackageCheck::Role::leading)
        add_all(findings, package.installation, Severity::warning);
    }
  }

  void conclude(const Occasion& occasion) {
    const Assessment whole = joined({joined(report_.answers), report_.on_any_gpu});
    report_.verdict = whole.verdict;
    report_.status = status_of(whole, occasion);
    const auto count_machine = [&](Verdict verdict) {
      if (verdict != Verdict::fails && verdict != Verdict::unknown) return;
      report_.verdict = worse_verdict(report_.verdict, verdict);
      report_.status = worse_status(
          report_.status,
          consequence_of(verdict == Verdict::fails ? Effect::fails : Effect::doubt, occasion)
              .status);
    };
    for (const MachineVerdict& machine : report_.machines) count_machine(machine.verdict);
    if (report_.this_machine_is_unknown) count_machine(Verdict::unknown);
    for (const Finding& finding : report_.findings) {
      if (exit_status(false, {finding}) == exit_bad_input) report_.status = exit_bad_input;
    }
  }

  const CheckFacts& facts_;
  const Destinations& destinations_;
  CheckReport report_;
  std::vector<const Software*> deciding_;
};

}  // namespace

CheckReport make_check_report(std::unique_ptr<const CheckFacts> facts,
                              const Destinations& destinations, const Occasion& occasion) {
  return ReportMaker(std::move(facts), destinations).run(occasion);
}

}  // namespace gpuprobe::check
