#include <algorithm>

#include "binary/rules/occasion.hpp"
#include "check/check.hpp"
#include "check/framework_survey.hpp"
#include "cli/doctor_report.hpp"
#include "cli/progress.hpp"
#include "cli/survey.hpp"
#include "machine/hosts.hpp"
#include "setup/doctor.hpp"

namespace gpuprobe::cli {
namespace {

std::optional<PythonEnvironment> environment_for(const DoctorArguments& arguments, double timeout) {
  std::optional<PythonEnvironment> environment = arguments.environment
                                                     ? named_environment(*arguments.environment)
                                                     : current_environment(timeout);
  if (!arguments.imports) return environment;
  if (!environment || environment->python.empty())
    reject(Code::bad_input,
           environment
               ? format("--import needs an interpreter, and {} has none", {environment->prefix})
               : "--import needs an interpreter, and there is none on PATH",
           "Name one with --env, or leave --import out.");
  ask_interpreter(*environment, timeout);
  return environment;
}

// What doctor is asked about, beside the machine.
struct Subject {
  std::optional<PythonEnvironment> environment;
  std::unique_ptr<FrameworkSurvey> survey;
  Findings findings;
};

Subject survey_environment(const DoctorArguments& arguments, const Machine& machine,
                           const Isolation& isolation) {
  constexpr double slower_than_a_driver = 4;
  if (arguments.environment) reject_image_name(*arguments.environment);
  const std::optional<PythonEnvironment> environment =
      environment_for(arguments, isolation.timeout);
  auto survey =
      std::make_unique<FrameworkSurvey>(environment.value_or(PythonEnvironment()),
                                        arguments.packages, local_hosts(machine), isolation);
  // A driver that hangs would hang each framework too.
  if (environment && environment->has_answered && !arguments.never_imports &&
      std::none_of(machine.findings.begin(), machine.findings.end(), is_probe_fault)) {
    Progress progress;
    survey->ask_frameworks(
        *environment, arguments.packages, slower_than_a_driver * isolation.timeout,
        [&progress](const std::string& package) { progress.show("Asking " + package); });
  }
  return {environment, std::move(survey), {}};
}

Subject survey_image(const DoctorArguments& arguments, const Hosts& hosts,
                     const Isolation& isolation) {
  const std::string& path = arguments.environment.value();
  if (arguments.imports)
    reject(Code::bad_input, format("{} is a container image, and nothing of one is run", {path}),
           "Leave --import out, or run `gpuprobe doctor` in a container of it.");
  Progress progress;
  const Image image = read_image(path, platform_for("", hosts),
                                 [&progress](const std::string& name) { progress.show(name); });
  const MountedImage mounted(image);
  const ContainerStart start = start_container(mounted.start_facts(), hosts);
  PythonEnvironment environment = mounted.python_environment().value_or(PythonEnvironment());
  auto survey =
      std::make_unique<FrameworkSurvey>(environment, arguments.packages, start.hosts, isolation);
  survey->add_faults(start.faults);
  environment.prefix =
      format("{}:{}", {path, environment.prefix.empty() ? "/" : environment.prefix});
  environment.origin = format("as `{}` starts it", {starter_name(mounted.start_facts().starter)});
  Findings findings = start.remarks;
  add_all(findings, image.unread);
  return {environment, std::move(survey), findings};
}

// Someone who only builds has a `python` too, and has not asked about it.
bool is_about_python(const DoctorArguments& arguments, const PythonEnvironment& environment) {
  using Standing = PythonEnvironment::Standing;
  const bool was_chosen = arguments.imports || environment.standing == Standing::named ||
                          environment.standing == Standing::activated;
  return !arguments.packages.empty() || (was_chosen && !arguments.toolkit);
}

// A framework may reach a GPU in a way that the machine's own checks do not know.
void yield_to_frameworks(Diagnosis& diagnosis, const FrameworkFacts& facts) {
  if (diagnosis.ok || std::none_of(facts.packages.begin(), facts.packages.end(), has_computed))
    return;
  diagnosis.ok = true;
  for (Finding& finding : diagnosis.findings)
    finding.severity = std::min(finding.severity, Severity::warning);
}

}  // namespace

int doctor_command(const Common& common, const DoctorArguments& arguments) {
  const Isolation isolation = isolation_of(common);
  const Machine machine = survey_for_command(common, DirectX::ask);
  const Subject subject = arguments.environment && is_image(*arguments.environment)
                              ? survey_image(arguments, local_hosts(machine), isolation)
                              : survey_environment(arguments, machine, isolation);
  const std::optional<PythonEnvironment>& environment = subject.environment;
  const FrameworkSurvey& survey = *subject.survey;
  const FrameworkFacts& facts = survey.facts();
  const bool skips_toolkit =
      !arguments.toolkit &&
      (arguments.environment || arguments.imports || !arguments.packages.empty() ||
       survey.has_gpu_framework() ||
       std::any_of(facts.packages.begin(), facts.packages.end(), has_computed));
  Diagnosis diagnosis =
      skips_toolkit ? run_doctor_on_driver(machine) : run_doctor(machine, isolation);
  if (!arguments.toolkit) yield_to_frameworks(diagnosis, facts);
  const bool machine_works = diagnosis.ok;
  add_all(diagnosis.findings, subject.findings);
  const bool about_python = environment && is_about_python(arguments, *environment);
  if (environment && environment->fault)
    add_all(diagnosis.findings, {*environment->fault},
            about_python || !facts.packages.empty() ? Severity::error : Severity::warning);
  const FrameworkRows rows =
      diagnose_frameworks(facts, arguments.packages, diagnosis.machine, diagnosis.findings);
  ExitStatus status =
      machine_status(machine_works && !has_error(diagnosis.findings), diagnosis.findings);
  for (const FrameworkRow& row : rows) {
    if (machine_works) status = worse_status(status, row.status);
  }
  if (environment && about_python && rows.empty() && status == exit_yes) {
    status = exit_cannot_tell;
    add(diagnosis.findings, Code::no_framework,
        format("{} has no framework, and no other package with GPU code", {environment->prefix}),
        "Install one, or name another environment with --env. If you only build, use --toolkit.");
  }
  diagnosis.ok = status == exit_yes;
  const DoctorReport report{diagnosis, rows, environment, machine_works, status};
  if (common.json) {
    print(doctor_json(report));
  } else {
    print_doctor_text(report);
  }
  return status;
}

}  // namespace gpuprobe::cli
