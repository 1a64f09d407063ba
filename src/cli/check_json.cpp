#include <set>
#include "binary/rules/answer_text.hpp"
#include "binary/rules/explanation.hpp"
#include "binary/rules/reach.hpp"
#include "cli/check_report.hpp"
#include "cli/named_gpus.hpp"
#include "gpu/tables/releases.hpp"
#include "runtime/machine_json.hpp"

namespace gpuprobe::cli {
namespace {

void begin_target(JsonWriter& json, const Host& host, Verdict verdict) {
  json.begin_object();
  json.text("name", host.name);
  json.text("arch", arch_key(host));
  json.text("machine", host.machine);
  json.text("driver_cuda", host.driver.cuda.str());
  json.text("verdict", verdict_name(verdict));
}

void write_causes(JsonWriter& json, const Assessment& answer, const Host& host) {
  std::set<std::pair<std::string, std::string>> written;
  json.begin_array("causes");
  for (const Cause& cause : answer.causes) {
    if (cause.effect == Effect::meant) continue;
    const auto [entry, is_new] = written.emplace(code_of(cause, host), part_name(cause));
    if (!is_new) continue;
    json.begin_object();
    json.text("code", entry->first);
    json.text("part", entry->second);
    json.end();
  }
  json.end();
}

void write_contents(JsonWriter& json, const CodeFiles& files) {
  const CudaRelease* release =
      files.empty() ? nullptr : find_release(oldest_driver_for(files.back()->code));
  json.texts("holds", object_names(joined_code(files)));
  json.texts("serves", generations_served_by_any(files, false));
  json.number("oldest_driver", release ? Number(release->driver_branch) : Number());
}

// GPU code that was only listed has no verdict.
void write_verdict(JsonWriter& json, Verdict verdict, bool has_code) {
  json.text("verdict", has_code && verdict == Verdict::no_gpu_code ? "" : verdict_name(verdict));
}

void write_file_row(JsonWriter& json, const CodeFile& file, const CheckReport& report) {
  const ReportRow& row = report.file_rows.at(&file);
  json.begin_object();
  json.text("path", file.path);
  write_verdict(json, row.verdict, has_gpu_code(file.code));
  write_contents(json, {&file});
  json.begin_array("targets");
  for (std::size_t i = 0; i < report.hosts.size(); ++i) {
    begin_target(json, report.hosts[i], row.cells[i].verdict);
    json.number("served", row.cells[i].served);
    json.number("total", row.cells[i].total);
    json.end();
  }
  json.end();
  json.end();
}

void write_package_row(JsonWriter& json, const PackageCheck& package, const ReportRow& row,
                       const Hosts& hosts) {
  json.begin_object();
  json.text("name", package.package().name);
  json.text("version", package.package().version);
  write_verdict(json, row.verdict, !package.main.empty());
  json.text("built_for", built_for_name(package.built_for));
  json.flag("decides", package.role == PackageCheck::Role::leading);
  json.text("main_library", package.main.empty() ? "" : package.main[0]->path);
  write_contents(json, package.main);
  json.begin_array("targets");
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    begin_target(json, hosts[i], row.cells[i].verdict);
    json.end();
  }
  json.end();
  json.end();
}

}  // namespace

void write_answers(JsonWriter& json, const CheckReport& report) {
  write_verdict(json, report.verdict, report.hosts.empty() && !report.facts->files.empty());
  json.begin_array("targets");
  for (std::size_t i = 0; i < report.hosts.size(); ++i) {
    const Assessment& answer = report.answers[i];
    begin_target(json, report.hosts[i], answer.verdict);
    json.text("reason", brief_reason(answer, report.hosts[i]));
    write_causes(json, answer, report.hosts[i]);
    json.texts("without", left_out_parts(answer));
    json.end();
  }
  json.end();
}

std::string check_json(const CheckReport& report) {
  const CheckFacts& facts = *report.facts;
  JsonWriter json;
  json.flag("ok", report.status == exit_yes);
  write_answers(json, report);
  json.text("platform", facts.image ? facts.image->platform : "");
  json.text("started_by", facts.image ? facts.image->started_by : "");
  json.begin_array("packages");
  for (std::size_t i = 0; i < facts.packages.size(); ++i)
    write_package_row(json, facts.packages[i], report.package_rows[i], report.hosts);
  json.end();
  json.begin_array("files");
  for (const CodeFile& file : facts.files) write_file_row(json, file, report);
  json.end();
  json.number("files_without_gpu_code", facts.without_code);
  json.begin_array("machines");
  for (const MachineVerdict& entry : report.machines) {
    json.begin_object();
    json.text("name", entry.machine.name);
    json.text("host", entry.machine.host);
    json.text("verdict", verdict_name(entry.verdict));
    json.text("reason", entry.reason);
    json.end();
  }
  json.end();
  write_findings(json, report.findings);
  return json.finish();
}

}  // namespace gpuprobe::cli
