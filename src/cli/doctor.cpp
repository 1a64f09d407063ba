#include <algorithm>

#include "cli/survey.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"
#include "survey/doctor.hpp"

namespace gpuprobe::detail {
namespace {

// What a maintainer would ask for next. No host name, UUID or serial number.
std::string circumstances() {
  Table table;
  const std::string release = '\n' + read_text(system_path("/etc/os-release"));
  Strings system{std::string(until(after(release, "\nPRETTY_NAME=\""), "\"")),
                 read_text(system_path("/proc/sys/kernel/osrelease")), on_windows ? "Windows" : "",
                 host_processor};
  table.add({"gpuprobe", GPUPROBE_VERSION});
  table.add({"system", join(split(join(system, "\n"), "\n"), ", ")});
  for (const char* name :
       {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "NVIDIA_VISIBLE_DEVICES",
        "NVIDIA_DRIVER_CAPABILITIES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
        "HSA_OVERRIDE_GFX_VERSION", "LD_LIBRARY_PATH", "LD_PRELOAD", "CUDACXX"}) {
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

}  // namespace

int doctor_command(const Common& common) {
  const Diagnosis diagnosis =
      run_doctor(survey_for_command(common, DirectX::ask), isolation_of(common));
  const int status = machine_status(diagnosis.ok, diagnosis.findings);
  if (common.json) {
    print(to_json(diagnosis));
    return status;
  }
  Findings findings = diagnosis.findings;
  for (Finding& finding : findings) finding.message = without_uuids(finding.message);
  print_findings(findings, stdout);
  Table table;
  for (const Check& check : diagnosis.checks) {
    const Colour colour = check.status == "ok"       ? Colour::good
                          : check.status == "error"  ? Colour::bad
                          : check.status == "absent" ? Colour::dim
                                                     : Colour::warning;
    table.add({{check.subject, Colour::bold}, {check.status, colour}, check.summary});
  }
  const char* verdict = diagnosis.ok ? "the GPU is ready to use"
                        : status == exit_cannot_tell
                            ? "cannot tell, because the driver does not answer"
                            : "not ready; start with the first error above";
  print(
      format("{}{}\n{}\nVerdict: {}\n",
             {diagnosis.findings.empty() ? "" : "\n", table.text(), without_uuids(circumstances()),
              paint(verdict, diagnosis.ok ? Colour::good : Colour::bad)}));
  return status;
}

}  // namespace gpuprobe::detail
