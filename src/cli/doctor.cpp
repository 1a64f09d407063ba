#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "binary/rules/occasion.hpp"
#include "check/framework_survey.hpp"
#include "cli/progress.hpp"
#include "cli/survey.hpp"
#include "runtime/machine_json.hpp"
#include "setup/doctor.hpp"

namespace gpuprobe::cli {
namespace {

// What a maintainer would ask for next. No host name, UUID or serial number.
std::string circumstances(const std::optional<PythonEnvironment>& environment) {
  Table table;
  const std::string release = '\n' + read_text(system_path("/etc/os-release"));
  Strings system{std::string(until(after(release, "\nPRETTY_NAME=\""), "\"")),
                 read_text(system_path("/proc/sys/kernel/osrelease")), on_windows ? "Windows" : "",
                 host_processor};
  table.add({"gpuprobe", GPUPROBE_VERSION});
  table.add({"system", join(split(join(system, "\n"), "\n"), ", ")});
  if (environment)
    table.add({"python", format("{} ({})", {environment->prefix, environment->origin})});
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVIDIA_VISIBLE_DEVICES",
                           "NVIDIA_DRIVER_CAPABILITIES", "HIP_VISIBLE_DEVICES",
                           "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "LD_LIBRARY_PATH",
                           "LD_PRELOAD", "CUDACXX", "PYTHONPATH", "JAX_PLATFORMS", "XLA_FLAGS"}) {
    if (const std::optional<std::string> value = find_variable(name))
      table.add({name, format("\"{}\"", {*value})});
  }
  return table.text();
}

// A mask may name GPUs by their UUIDs. Four digits still tell them apart.
std::string without_uuids(std::string text) {
  for (const char* prefix : {"GPU-", "MIG-"}) {
    for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos; at += 4) {
      const std::size_t end =
          std::min(text.find_first_not_of("0123456789abcdefABCDEF-", at + 4), text.size());
      if (end > at + 8) text.replace(at + 8, end - at - 8, "...");
    }
  }
  return text;
}

using FrameworkRows = std::vector<FrameworkRow>;

std::string doctor_json(const Diagnosis& diagnosis, const FrameworkRows& rows,
                        const std::optional<PythonEnvironment>& environment) {
  JsonWriter json;
  json.flag("ok", diagnosis.ok);
  write_checks(json, diagnosis.checks);
  json.text("environment", environment ? environment->prefix : "");
  json.begin_array("frameworks");
  for (const FrameworkRow& row : rows) {
    json.begin_object();
    json.text("name", row.name);
    json.text("version", row.version);
    json.text("built_for", built_for_name(row.built_for));
    json.flag("ok", row.ok);
    json.text("verdict", verdict_name(row.verdict));
    json.text("reason", row.reason);
    json.texts("without", row.without);
    json.text("answer", row.answer ? outcome_name(row.answer->outcome) : "");
    json.text("said", row.answer ? row.answer->words : "");
    json.begin_array("loads");
    for (const LoadedPackageLibrary& library : row.libraries) {
      json.begin_object();
      json.text("name", library.library);
      json.text("version", library.version.str());
      json.text("path", library.found.path);
      json.end();
    }
    json.end();
    json.end();
  }
  json.end();
  write_machine(json, diagnosis.machine);
  write_findings(json, diagnosis.findings);
  return json.finish();
}

std::string doctor_table(const Diagnosis& diagnosis, const FrameworkRows& rows) {
  Table table;
  const auto add_row = [&table](const std::string& subject, const std::string& status,
                                const std::string& summary) {
    const Colour colour = status == "ok"                            ? Colour::good
                          : status == "error"                       ? Colour::bad
                          : is_one_of(status, {"absent", "unused"}) ? Colour::dim
                                                                    : Colour::warning;
    table.add({{subject, Colour::bold}, {status, colour}, summary});
  };
  for (const Check& check : diagnosis.checks) add_row(check.subject, check.status, check.summary);
  for (const FrameworkRow& row : rows)
    add_row(format("{} {}", {row.name, row.version}),
            row.worst != Severity::note ? severity_name(row.worst)
            : row.ok                    ? "ok"
                                        : "no GPU",
            row.summary);
  return wrap(table.text(), output_width());
}

std::string readiness(const Diagnosis& diagnosis, const FrameworkRows& rows, bool machine_works,
                      int status) {
  Strings users;
  Strings reasons;
  Verdict worst = Verdict::runs;
  for (const FrameworkRow& row : rows) {
    if (row.ok) users.push_back(format("{} {}", {row.name, row.version}));
    if (!row.reason.empty() && (diagnosis.ok || row.status == status))
      append_once(reasons, row.reason);
    worst = worse_verdict(worst, row.status == exit_yes ? Verdict::runs : row.verdict);
  }
  if (status == exit_cannot_tell && !machine_works)
    return "cannot tell, because the driver does not answer";
  if (status == exit_cannot_tell && rows.empty() &&
      find_code(diagnosis.findings, Code::python_timeout))
    return "cannot tell, because Python does not answer";
  if (status == exit_cannot_tell)
    return reasons.empty()
               ? "cannot tell"
               : format(worst == Verdict::partial ? "partly ready, {}" : "cannot tell, {}",
                        {list_text(reasons, 2)});
  if (!diagnosis.ok)
    return machine_works && !reasons.empty() ? "not ready, " + list_text(reasons, 2)
                                             : "not ready; start with the first error above";
  for (const Finding& finding : diagnosis.findings) {
    if (has_code(finding, Code::gpu_lost)) reasons.push_back(finding.message);
  }
  return format("{} is ready to use{}{}",
                {find_code(diagnosis.findings, Code::gpu_lost) ? "a GPU" : "the GPU",
                 users.empty() ? "" : " with " + list_text(users, 4),
                 reasons.empty() ? "" : ", but " + list_text(reasons, 2)});
}

// `searched` is the environment in which no framework was found, if that is so.
std::string doctor_verdict(const Diagnosis& diagnosis, const FrameworkRows& rows,
                           const std::string& searched, bool machine_works, int status) {
  if (!searched.empty() && machine_works && !has_error(diagnosis.findings) &&
      !find_code(diagnosis.findings, Code::gpu_lost))
    return format("the GPU works, but no Python framework was found in {}", {searched});
  const bool is_from_files = machine_works && !rows.empty() &&
                             std::none_of(rows.begin(), rows.end(), [](const FrameworkRow& row) {
                               return row.answer.has_value();
                             });
  return readiness(diagnosis, rows, machine_works, status) +
         (is_from_files ? " (only files were read)" : "");
}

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
  constexpr double slower_than_a_driver = 4;
  const Isolation isolation = isolation_of(common);
  const std::optional<PythonEnvironment> environment =
      environment_for(arguments, isolation.timeout);
  const Machine machine = survey_for_command(common, DirectX::ask);
  FrameworkSurvey survey(environment.value_or(PythonEnvironment()), arguments.packages, machine,
                         isolation);
  // A driver that hangs would hang each framework too.
  if (environment && environment->has_answered && !arguments.never_imports &&
      std::none_of(machine.findings.begin(), machine.findings.end(), is_probe_fault)) {
    Progress progress;
    survey.ask_frameworks(
        *environment, arguments.packages, slower_than_a_driver * isolation.timeout,
        [&progress](const std::string& package) { progress.show("Asking " + package); });
  }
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
  const std::string searched = environment && rows.empty() ? environment->prefix : "";
  if (about_python && !searched.empty() && status == exit_yes) {
    status = exit_cannot_tell;
    add(diagnosis.findings, Code::no_framework,
        format("{} has no framework, and no other package with GPU code", {searched}),
        "Install one, or name another environment with --env. If you only build, use --toolkit.");
  }
  diagnosis.ok = status == exit_yes;
  if (common.json) {
    print(doctor_json(diagnosis, rows, environment));
    return status;
  }
  Findings findings = diagnosis.findings;
  for (Finding& finding : findings) finding.message = without_uuids(finding.message);
  print_findings(findings, stdout);
  const std::string verdict =
      wrap("Verdict: " + printable(without_uuids(
                             doctor_verdict(diagnosis, rows, searched, machine_works, status))),
           output_width());
  print(format("{}{}\n{}\n{}\n", {findings.empty() ? "" : "\n", doctor_table(diagnosis, rows),
                                  without_uuids(circumstances(environment)),
                                  paint(verdict, diagnosis.ok ? Colour::good : Colour::bad)}));
  return status;
}

}  // namespace gpuprobe::cli
