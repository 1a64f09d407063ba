#include "check/check.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"

namespace gpuprobe::cli {
namespace {

int check_status(const CheckReport& report, bool allow_partial) {
  if (exit_status(false, report.findings) == exit_bad_input) return exit_bad_input;
  const ExitStatus status = acceptance(report.verdict, Occasion::report, allow_partial);
  return status == exit_yes && has_error(report.findings) ? exit_cannot_tell : status;
}

}  // namespace

int check_command(const Common& common, const CheckArguments& arguments) {
  CheckRequest request;
  request.paths = arguments.paths;
  request.dependencies = arguments.dependencies;
  request.require_gpu_code = arguments.require_gpu_code;
  request.isolation = isolation_of(common);
  if (arguments.driver) request.driver = parse_driver(*arguments.driver);

  Findings of_gpus;
  const NamedGpus gpus =
      read_named_gpus(arguments.targets, request.isolation, of_gpus, request.driver);
  request.targets = distinct_targets(gpus.all);
  request.for_this_machine = gpus.has_this_machine;

  PackageIndex packages;
  std::optional<Progress> progress(std::in_place);
  CheckReport report =
      run_check(request, packages, [&progress](const std::string& name) { progress->show(name); });
  progress.reset();
  report.findings.insert(report.findings.begin(), of_gpus.begin(), of_gpus.end());

  const std::vector<MachineVerdict> machines = judge_machines(gpus.machines, gpus.all, report);
  const int status = check_status(report, arguments.allow_partial);
  if (common.json) {
    print(check_json(report, machines, status == exit_yes));
    return status;
  }
  print(check_details(report, arguments.verbose));
  for (Finding finding : report.findings) {
    if (has_code(finding, Code::partial_coverage)) {
      if (arguments.allow_partial) continue;
      finding.fix += " If the gap is meant, as with kernel groups, pass --allow-partial.";
    }
    print_findings({finding});
  }
  if (status != exit_bad_input) print(check_answers(report, machines));
  if (report.targets.empty() && status == exit_yes)
    print("There is no GPU here to judge against. Name one with --targets.\n", stderr);
  return status;
}

}  // namespace gpuprobe::cli
