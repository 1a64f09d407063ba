#include "cli/check_report.hpp"
#include "cli/named_gpus.hpp"
#include "gpu/tables/releases.hpp"
#include "runtime/machine_json.hpp"

namespace gpuprobe::cli {
namespace {

void begin_target(JsonWriter& json, const Target& target, Verdict verdict) {
  json.begin_object();
  json.text("name", target.name);
  json.text("arch", arch_key(target));
  json.text("machine", target.machine);
  json.text("driver_cuda", target.driver.cuda.str());
  json.text("verdict", verdict_name(verdict));
}

void write_contents(JsonWriter& json, const std::vector<const FileCheck*>& files) {
  const CudaRelease* release =
      files.empty() ? nullptr : find_release(oldest_driver_for(files.back()->code));
  json.texts("holds", object_names(joined_code(files)));
  json.texts("serves", generations_served_by_any(files, false));
  json.number("oldest_driver", release ? Number(release->driver_branch) : Number());
}

void write_file_check(JsonWriter& json, const FileCheck& file, const Targets& targets) {
  const bool judged =
      !targets.empty() || object_names(file.code).empty() || !file.code.damage.empty();
  json.begin_object();
  json.text("path", file.path);
  json.text("verdict", judged ? verdict_name(file_verdict(file)) : "");
  write_contents(json, {&file});
  json.begin_array("targets");
  for (std::size_t i = 0; i < targets.size(); ++i) {
    begin_target(json, targets[i], file.judgements[i].verdict);
    json.number("served", file.judgements[i].served);
    json.number("total", file.judgements[i].total);
    json.end();
  }
  json.end();
  json.end();
}

void write_package_check(JsonWriter& json, const PackageCheck& package, const Targets& targets) {
  const bool judged = !targets.empty() || package.main.empty() || has_error(package.faults);
  json.begin_object();
  json.text("name", package.package().name);
  json.text("version", package.package().version);
  json.text("verdict", judged ? verdict_name(package_verdict(package)) : "");
  json.text("built_for", built_for_name(package.built_for));
  json.flag("decides", package.role == PackageCheck::Role::leading);
  json.text("main_library", package.main.empty() ? "" : package.main[0]->path);
  write_contents(json, package.main);
  json.begin_array("targets");
  for (std::size_t i = 0; i < targets.size(); ++i) {
    begin_target(json, targets[i], package_verdict(package, i));
    json.end();
  }
  json.end();
  json.end();
}

}  // namespace

std::string check_json(const CheckReport& report, const std::vector<MachineVerdict>& machines,
                       bool ok) {
  JsonWriter json;
  json.flag("ok", ok);
  const bool only_listed =
      report.targets.empty() && !report.files.empty() && report.verdict == Verdict::no_gpu_code;
  json.text("verdict", only_listed ? "" : verdict_name(report.verdict));
  json.begin_array("targets");
  for (std::size_t i = 0; i < report.targets.size(); ++i) {
    begin_target(json, report.targets[i], report.answers[i].verdict);
    json.text("reason", report.answers[i].reason);
    json.end();
  }
  json.end();
  json.begin_array("packages");
  for (const PackageCheck& package : report.packages)
    write_package_check(json, package, report.targets);
  json.end();
  json.begin_array("files");
  for (const FileCheck& file : report.files) write_file_check(json, file, report.targets);
  json.end();
  json.number("files_without_gpu_code", report.without_code);
  json.begin_array("machines");
  for (const MachineVerdict& machine : machines) {
    json.begin_object();
    json.text("name", machine.machine->name);
    json.text("host", machine.machine->host);
    json.text("verdict", verdict_name(machine.verdict));
    json.end();
  }
  json.end();
  write_findings(json, report.findings);
  return json.finish();
}

}  // namespace gpuprobe::cli
