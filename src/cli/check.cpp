#include "check/check.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"

namespace gpuprobe::cli {

int check_command(const Common& common, const CheckArguments& arguments) {
  CheckRequest request;
  request.paths = arguments.paths;
  request.occasion.allows_partial = arguments.allow_partial;
  request.dependencies = arguments.dependencies;
  request.require_gpu_code = arguments.require_gpu_code;
  request.isolation = isolation_of(common);
  request.destinations = read_destinations(arguments.targets, arguments.driver, request.isolation);

  PackageIndex packages;
  std::optional<Progress> progress(std::in_place);
  const CheckReport report =
      run_check(request, packages, [&progress](const std::string& name) { progress->show(name); });
  progress.reset();

  if (common.json) {
    print(check_json(report));
    return report.status;
  }
  print(check_details(report, arguments.verbose));
  print_findings(report.findings);
  if (report.status != exit_bad_input) print(check_answers(report));
  if (report.hosts.empty() && report.status == exit_yes)
    print("There is no GPU here to judge against. Name one with --targets.\n", stderr);
  return report.status;
}

}  // namespace gpuprobe::cli
