#include "cli/check_report.hpp"

#include "cli/output.hpp"
#include "formats/machine_json.hpp"
#include "knowledge/releases.hpp"

namespace gpuprobe::detail {
namespace {

Table::Cell verdict_cell(const Judgement& judgement) {
  constexpr Colour colours[] = {Colour::good, Colour::good,    Colour::warning,
                                Colour::bad,  Colour::warning, Colour::dim};
  const char* name = verdict_name(judgement.verdict);
  return {format(judgement.verdict == Verdict::partial ? "{} {}/{}" : "{}",
                 {name, judgement.served, judgement.total}),
          colours[static_cast<int>(judgement.verdict)]};
}

// "sm_80 sm_90 compute_90" is shorter as "sm_80,90 compute_90".
std::string holdings(const DeviceCode& code) {
  std::string text;
  std::string kind;
  for (const std::string& name : image_names(code)) {
    const std::string own(until(name, "_"));
    text += own == kind ? "," + name.substr(own.size() + 1) : " " + name;
    kind = own;
  }
  return text.empty() ? text : text.substr(1);
}

// Two machines with one kind of GPU have a column each when their drivers differ.
Strings column_titles(const Targets& targets) {
  Strings titles;
  for (const Target& target : targets) {
    std::string title = target.arch.text();
    for (int n = 2; includes(titles, title); ++n) title = format("{} #{}", {target.arch.text(), n});
    titles.push_back(title);
  }
  return titles;
}

std::string verdict_tables(const CheckReport& report) {
  Strings titles = column_titles(report.targets);
  Table legend;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const Target& target = report.targets[i];
    if (!target.name.empty())
      legend.add({{titles[i], Colour::bold},
                  target_label(target),
                  target.driver.cuda ? driver_label(target.driver) : ""});
  }
  titles.insert(titles.begin(), "FILE");
  titles.push_back("HOLDS");
  Table table(titles);
  for (const FileCheck& file : report.files) {
    Table::Row row{file.path};
    for (const Judgement& judgement : file.judgements) row.push_back(verdict_cell(judgement));
    row.emplace_back(or_dash(holdings(file.code)));
    table.add(row);
  }
  const std::string names = legend.text();
  return format(names.empty() ? "{}{}" : "{}\n{}", {names, table.text()});
}

std::string content_listing(const CheckReport& report) {
  std::string out;
  for (const FileCheck& file : report.files) {
    Table table;
    const std::string held = holdings(file.code);
    const bool damaged = !file.code.damage.empty();
    table.add({"  holds", !held.empty() ? held : verdict_name(file_verdict(file))});
    for (const bool partly : {false, true}) {
      const std::string generations =
          damaged ? "" : join(served_generations(file.code, partly), ", ");
      if (!generations.empty()) table.add({partly ? "  in part" : "  serves", generations});
    }
    out += format("{}\n{}", {paint(printable(file.path), Colour::bold), table.text()});
  }
  return out;
}

void write_target(JsonWriter& json, const Target& target) {
  json.text("name", target.name);
  json.text("arch", target.arch.is_nvidia() ? format("sm_{}", {target.arch.capability().number()})
                                            : target.arch.text());
  json.text("machine", target.machine);
  json.text("driver_cuda", target.driver.cuda.str());
}

void write_file_check(JsonWriter& json, const FileCheck& file, const Targets& targets) {
  const bool judged =
      !targets.empty() || image_names(file.code).empty() || !file.code.damage.empty();
  json.begin_object();
  json.text("path", file.path);
  json.text("verdict", judged ? verdict_name(file_verdict(file)) : "");
  json.texts("holds", image_names(file.code));
  json.texts("serves", served_generations(file.code, false));
  json.begin_array("targets");
  for (std::size_t i = 0; i < targets.size(); ++i) {
    json.begin_object();
    write_target(json, targets[i]);
    json.text("verdict", verdict_name(file.judgements[i].verdict));
    json.number("served", file.judgements[i].served);
    json.number("total", file.judgements[i].total);
    json.end();
  }
  json.end();
  json.end();
}

}  // namespace

Verdict file_verdict(const FileCheck& file) {
  Verdict verdict = file.code.damage.empty() ? Verdict::no_gpu_code : Verdict::unknown;
  for (const Judgement& judgement : file.judgements)
    verdict = worse_verdict(verdict, judgement.verdict);
  return verdict;
}

std::string check_text(const CheckReport& report) {
  std::string out = report.files.empty()     ? ""
                    : report.targets.empty() ? content_listing(report)
                                             : verdict_tables(report);
  if (report.without_code > 0 || (report.files.empty() && report.ok)) {
    out += format(
        "{}: {} without GPU code\n",
        {verdict_name(Verdict::no_gpu_code),
         counted(report.without_code, report.files.empty() ? "binary file" : "other binary file")});
  }
  return out;
}

std::string check_json(const CheckReport& report) {
  JsonWriter json;
  json.flag("ok", report.ok);
  const bool only_listed =
      report.targets.empty() && !report.files.empty() && report.verdict == Verdict::no_gpu_code;
  json.text("verdict", only_listed ? "" : verdict_name(report.verdict));
  json.begin_array("files");
  for (const FileCheck& file : report.files) write_file_check(json, file, report.targets);
  json.end();
  json.number("files_without_gpu_code", report.without_code);
  write_findings(json, report.findings);
  return json.finish();
}

}  // namespace gpuprobe::detail
