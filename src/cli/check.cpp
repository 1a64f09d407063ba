#include "check/check.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"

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

  PackageIndex packages;
  std::optional<Progress> progress(std::in_place);
  const auto announce = [&progress](const std::string& name) { progress->show(name); };
  const CheckReport report = has_image
                                 ? run_image_check(request, arguments.platform, packages, announce)
                                 : run_check(request, packages, announce);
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
