#include "cli/doctor_report.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "cli/output.hpp"
#include "runtime/machine_json.hpp"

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
  return wrap(table.text(), output_width());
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

std::string doctor_verdict(const DoctorReport& report) {
  const auto& [diagnosis, rows, environment, machine_works, status] = report;
  if (environment && rows.empty() && machine_works && !has_error(diagnosis.findings) &&
      !find_code(diagnosis.findings, Code::gpu_lost))
    return format("the GPU works, but no Python framework was found in {}", {environment->prefix});
  const auto any_answer = [&report](auto holds) {
    return std::any_of(report.rows.begin(), report.rows.end(), [&holds](const FrameworkRow& row) {
      return row.answer && holds(row.answer->outcome);
    });
  };
  using Outcome = FrameworkAnswer::Outcome;
  const char* basis = !machine_works || rows.empty() ||
                              any_answer([](Outcome it) { return it != Outcome::imports; })
                          ? ""
                      : any_answer([](Outcome) { return true; })
                          ? " (it imports, but nothing was run on the GPU)"
                          : " (only files were read)";
  return readiness(diagnosis, rows, machine_works, status) + basis;
}

}  // namespace

std::string doctor_json(const DoctorReport& report) {
  const Diagnosis& diagnosis = report.diagnosis;
  JsonWriter json;
  json.flag("ok", diagnosis.ok);
  write_checks(json, diagnosis.checks);
  json.text("environment", report.environment ? report.environment->prefix : "");
  json.begin_array("frameworks");
  for (const FrameworkRow& row : report.rows) {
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

void print_doctor_text(const DoctorReport& report) {
  Findings findings = report.diagnosis.findings;
  for (Finding& finding : findings) finding.message = without_uuids(finding.message);
  print_findings(findings, stdout);
  const std::string verdict =
      wrap("Verdict: " + printable(without_uuids(doctor_verdict(report))), output_width());
  print(format("{}{}\n{}\n{}\n",
               {findings.empty() ? "" : "\n", doctor_table(report.diagnosis, report.rows),
                without_uuids(circumstances(report.environment)),
                paint(verdict, report.diagnosis.ok ? Colour::good : Colour::bad)}));
}

}  // namespace gpuprobe::cli
