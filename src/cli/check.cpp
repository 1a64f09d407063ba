#include <algorithm>

#include "check/check.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/html_page.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"
#include "cli/scheduler_words.hpp"

namespace gpuprobe::cli {
namespace {

bool names_an_image(const CheckArguments& arguments) {
  for (const std::string& path : arguments.paths) {
    reject_image_name(path);
    if (!is_image(path)) continue;
    if (arguments.paths.size() == 1) return true;
    reject(Code::bad_input,
           format("{} is a container image, whose libraries and driver are its own", {path}),
           "Check it by itself.");
  }
  if (!arguments.platform.empty())
    reject(Code::bad_input,
           format("--platform is for a container image, and {} is none", {arguments.paths[0]}),
           "Leave it out.");
  return false;
}

}  // namespace

int check_command(const Common& common, const CheckArguments& arguments) {
  const bool has_image = names_an_image(arguments);
  CheckRequest request;
  request.paths = arguments.paths;
  request.occasion.allows_partial = arguments.allow_partial;
  request.dependencies = arguments.dependencies;
  request.require_gpu_code = arguments.require_gpu_code;
  request.isolation = isolation_of(common);
  request.destinations = read_destinations(arguments.targets, arguments.driver, request.isolation);
  if (!arguments.scheduler.empty() && (common.json || request.destinations.machines.empty()))
    reject(Code::bad_input,
           common.json ? "--format and --json exclude each other" : "--format needs machines",
           "Name profiles, or a scheduler's list of nodes, with --targets, and leave --json out.");

  PackageIndex packages;
  std::optional<Progress> progress(std::in_place);
  const auto announce = [&progress](const std::string& name) { progress->show(name); };
  const CheckReport report = has_image
                                 ? run_image_check(request, arguments.platform, packages, announce)
                                 : run_check(request, packages, announce);
  progress.reset();

  if (!common.page.empty()) write_page(common.page, "check", arguments.paths, check_json(report));
  if (common.json) {
    print(check_json(report));
    return report.status;
  }
  if (!arguments.scheduler.empty()) {
    print_findings(report.findings);
    if (report.status == exit_bad_input) return report.status;
    print(arguments.scheduler == "slurm" ? slurm_exclusion(report.machines)
                                         : kubernetes_affinity(report.machines));
    const bool runs_somewhere =
        std::any_of(report.machines.begin(), report.machines.end(),
                    [](const MachineVerdict& entry) { return entry.reason.empty(); });
    return runs_somewhere ? exit_yes : report.status;
  }
  print(check_details(report, arguments.verbose));
  print_findings(report.findings);
  if (report.status != exit_bad_input) print(check_answers(report));
  if (report.hosts.empty() && report.status == exit_yes)
    print("There is no GPU here to judge against. Name one with --targets.\n", stderr);
  return report.status;
}

}  // namespace gpuprobe::cli
