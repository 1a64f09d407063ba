#include <algorithm>

#include "binary/rules/answer_text.hpp"
#include "binary/rules/reach.hpp"
#include "cli/check_report.hpp"
#include "cli/named_gpus.hpp"
#include "cli/output.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::cli {
namespace {

// A package, a file, or files that look alike.
struct Entry {
  std::string name;
  std::vector<ReportRow::Cell> cells;
  CodeFiles code;  ///< Alternatives.
  int more = 0;
};

Colour colour_of(Verdict verdict) {
  constexpr Colour colours[] = {Colour::good, Colour::good,    Colour::warning,
                                Colour::bad,  Colour::warning, Colour::dim};
  return colours[static_cast<int>(verdict)];
}

std::string verdict_text(const ReportRow::Cell& cell) {
  return format(cell.verdict == Verdict::partial && cell.is_from_code && cell.served < cell.total
                    ? "{} {}/{}"
                    : "{}",
                {verdict_name(cell.verdict), cell.served, cell.total});
}

// "sm_80 sm_90 compute_90" is shorter as "sm_80,90 compute_90".
std::string holdings(const Entry& entry) {
  std::string text;
  std::string kind;
  for (const std::string& name : object_names(joined_code(entry.code))) {
    const std::string own(until(name, "_"));
    text += own == kind ? "," + name.substr(own.size() + 1) : " " + name;
    kind = own;
  }
  return text.empty() ? text : text.substr(1);
}

std::string entry_name(const Entry& entry) {
  return format(entry.more ? "{} and {} more" : "{}", {entry.name, entry.more});
}

std::vector<Entry> package_entries(const CheckReport& report, bool verbose) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < report.package_rows.size(); ++i) {
    const PackageCheck& package = report.facts->packages[i];
    const bool stands_alone = report.facts->packages.size() == 1;
    const bool is_minor =
        package.role == PackageCheck::Role::library ||
        (package.main.empty() && !package.framework && !stands_alone &&
         (package.built_for == BuiltFor::cpu || package.role != PackageCheck::Role::leading));
    if (is_minor && !verbose) continue;
    Entry entry{package_label(package.package()), report.package_rows[i].cells, package.main};
    if (package.built_for == BuiltFor::directml) entry.name += " (DirectML)";
    if (package.role != PackageCheck::Role::leading) entry.name += " *";
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<Entry> file_entries(const CheckReport& report, bool verbose) {
  constexpr std::size_t most_apart = 12;
  CodeFiles files;
  if (verbose) {
    for (const CodeFile& file : report.facts->files) files.push_back(&file);
  } else {
    for (const Part& part : report.facts->loose.parts) files.push_back(part.files[0]);
  }
  std::vector<Entry> entries;
  std::map<std::string, std::size_t> places;
  for (const CodeFile* file : files) {
    const Entry entry{file->path, report.file_rows.at(file).cells, {file}};
    std::string look = report.hosts.empty() ? holdings(entry) + file->code.damage : "";
    for (const ReportRow::Cell& cell : entry.cells) look += verdict_name(cell.verdict);
    const auto [place, is_new] = places.try_emplace(look, entries.size());
    if (is_new || verbose || files.size() <= most_apart) {
      entries.push_back(entry);
    } else {
      ++entries[place->second].more;
      if (!report.hosts.empty()) entries[place->second].code.push_back(file);
    }
  }
  return entries;
}

using Columns = std::vector<std::vector<std::size_t>>;  ///< The targets that each stands for.

Columns columns_of(const std::vector<Entry>& entries, std::size_t targets, bool join_alike) {
  Columns columns;
  for (std::size_t i = 0; i < targets; ++i) {
    const auto alike =
        std::find_if(columns.begin(), columns.end(), [&](const std::vector<std::size_t>& column) {
          return join_alike && std::all_of(entries.begin(), entries.end(), [&](const Entry& entry) {
                   return verdict_text(entry.cells[i]) == verdict_text(entry.cells[column[0]]);
                 });
        });
    (alike == columns.end() ? columns.emplace_back() : *alike).push_back(i);
  }
  return columns;
}

Table verdict_table(const char* heading, const std::vector<Entry>& entries, const Hosts& targets,
                    bool join_alike) {
  const Strings names = column_titles(targets);
  const Columns columns = columns_of(entries, targets.size(), join_alike);
  Strings titles{heading};
  for (const auto& column : columns)
    titles.push_back(
        format(column.size() > 1 ? "{} +{}" : "{}", {names[column[0]], column.size() - 1}));
  titles.push_back("HOLDS");
  Table table(titles);
  for (const Entry& entry : entries) {
    Table::Row row{entry_name(entry)};
    for (const auto& column : columns)
      row.emplace_back(verdict_text(entry.cells[column[0]]),
                       colour_of(entry.cells[column[0]].verdict));
    row.emplace_back(or_dash(holdings(entry)));
    table.add(row);
  }
  table.narrow(titles.size() - 1, output_width(), 12, Keep::start);
  table.narrow(0, output_width(), 20, Keep::end);
  return table;
}

std::string fitted_table(const char* heading, const std::vector<Entry>& entries,
                         const Hosts& targets) {
  if (entries.empty()) return {};
  const Table table = verdict_table(heading, entries, targets, false);
  constexpr std::size_t most_columns = 12;
  return (table.width() <= output_width() && targets.size() <= most_columns
              ? table
              : verdict_table(heading, entries, targets, true))
      .text();
}

std::string listing(const std::vector<Entry>& entries) {
  std::string out;
  const auto add_line = [&out](const char* title, const std::string& text) {
    if (!text.empty())
      out += wrap(format("  {}  {}", {title, printable(text)}), output_width()) + '\n';
  };
  for (const Entry& entry : entries) {
    const bool damaged = !entry.code.empty() && !entry.code[0]->code.damage.empty();
    const std::string held = holdings(entry);
    out += paint(printable(entry_name(entry)), Colour::bold) + '\n';
    add_line("holds  ", !held.empty()
                            ? held
                            : verdict_name(damaged ? Verdict::unknown : Verdict::no_gpu_code));
    if (damaged || entry.code.empty()) continue;
    add_line("serves ", join(generations_served_by_any(entry.code, false), ", "));
    add_line("in part",
             entry.code.size() == 1 ? join(generations_served_by_any(entry.code, true), ", ") : "");
    if (const Version cuda = oldest_driver_for(entry.code.back()->code))
      add_line("needs  ", driver_needed_for(cuda));
  }
  return out;
}

std::string fleet_line(const std::vector<MachineVerdict>& machines) {
  std::map<Verdict, Strings> names;
  for (const MachineVerdict& entry : machines)
    names[surely_runs(entry.verdict) ? Verdict::runs : entry.verdict].push_back(entry.machine.name);
  if (names[Verdict::no_gpu_code].size() == machines.size())
    return "There is no GPU code to run on any of the machines.";
  std::string line = format("It runs on {} of {}",
                            {names[Verdict::runs].size(),
                             counted(static_cast<std::int64_t>(machines.size()), "machine")});
  const std::pair<Verdict, const char*> others[] = {{Verdict::partial, ", partly on {}"},
                                                    {Verdict::fails, ", and not on {}"},
                                                    {Verdict::unknown, ". Cannot tell for {}"}};
  for (const auto& [verdict, pattern] : others) {
    if (!names[verdict].empty()) line += format(pattern, {list_text(names[verdict], 4)});
  }
  return line + '.';
}

// The commonest come first.
std::string machines_by_cause(const std::vector<MachineVerdict>& machines) {
  std::map<std::string, Strings> names;
  for (const MachineVerdict& entry : machines) {
    if (!entry.reason.empty()) names[entry.reason].push_back(entry.machine.name);
  }
  std::vector<std::pair<std::string, Strings>> causes(names.begin(), names.end());
  std::stable_sort(causes.begin(), causes.end(),
                   [](const auto& a, const auto& b) { return a.second.size() > b.second.size(); });
  std::string out;
  for (const auto& [reason, on] : causes)
    out += wrap(printable(format("On {}, {}: {}",
                                 {counted(static_cast<std::int64_t>(on.size()), "machine"), reason,
                                  list_text(on, 3)})),
                output_width()) +
           '\n';
  return out;
}

std::string answer_line(const std::string& text, Verdict verdict) {
  return paint(wrap(printable(text), output_width()), colour_of(verdict)) + '\n';
}

}  // namespace

std::string check_details(const CheckReport& report, bool verbose) {
  const std::vector<Entry> packages = package_entries(report, verbose);
  const std::vector<Entry> files = file_entries(report, verbose);
  std::string out =
      report.hosts.empty() ? listing(packages) : fitted_table("PACKAGE", packages, report.hosts);
  if (std::any_of(packages.begin(), packages.end(),
                  [](const Entry& entry) { return ends_with(entry.name, "*"); }))
    out += "* is needed by another package, and does not decide the answer by itself\n";
  if (packages.size() < report.facts->packages.size())
    out +=
        format("--verbose shows {}, and each file\n",
               {counted(static_cast<std::int64_t>(report.facts->packages.size() - packages.size()),
                        "more package")});
  out += report.hosts.empty() ? listing(files) : fitted_table("FILE", files, report.hosts);
  if (report.facts->without_code > 0 && packages.empty()) {
    out += format(
        "{}: {} without GPU code\n",
        {verdict_name(Verdict::no_gpu_code),
         counted(report.facts->without_code, files.empty() ? "binary file" : "other binary file")});
  }
  return out;
}

std::string check_answers(const CheckReport& report) {
  constexpr std::size_t most_apart = 8;
  if (report.verdict == Verdict::no_gpu_code && report.hosts.empty()) return {};
  struct Line {
    Strings labels;
    std::string answer;
    Verdict verdict;
  };
  std::vector<Line> lines;
  const Strings titles = column_titles(report.hosts);
  for (std::size_t i = 0; i < report.hosts.size(); ++i) {
    const Host& gpu = report.hosts[i];
    const std::string answer = answer_text(report.answers[i], gpu);
    const auto alike = std::find_if(lines.begin(), lines.end(), [&](const Line& line) {
      return titles.size() > most_apart && line.answer == answer;
    });
    // The GPUs of a generation share its name.
    const bool title_is_enough = gpu.name.empty() || titles[i] == gpu.as_typed ||
                                 (titles[i] == gpu.name && !includes(titles, gpu.name + " #2"));
    std::string label = title_is_enough || titles.size() > most_apart ? titles[i] : gpu_label(gpu);
    if (contains(titles[i], "#") && label != titles[i])
      label = format("{}, {}", {titles[i], label});
    (alike == lines.end() ? lines.emplace_back(Line{{}, answer, report.answers[i].verdict})
                          : *alike)
        .labels.push_back(label);
  }
  if (const Assessment& any = report.on_any_gpu; !any.causes.empty())
    lines.push_back({{"Any GPU"}, answer_text(any, any_gpu_with(report.driver)), any.verdict});
  if (report.this_machine_is_unknown)
    lines.push_back({{"This machine"}, "cannot tell, it shows no GPU", Verdict::unknown});

  std::string out = "\n";
  if (std::any_of(report.hosts.begin(), report.hosts.end(), [](const Host& host) {
        return !host.machine.empty() && host.machine != this_machine && host.arch.is_nvidia() &&
               !host.driver.cuda;
      }))
    out += "A driver that is not known is taken to be new enough; --driver names one.\n";
  if (const auto& image = report.facts->image; image && !report.hosts.empty())
    out += format(
        "As `{}` starts it{}:\n",
        {image->started_by, image->platform.empty() ? "" : " for " + printable(image->platform)});
  // For a large fleet, the lines by cause below take the place of those by GPU.
  if (report.machines.size() > 1 && titles.size() > most_apart &&
      report.verdict != Verdict::no_gpu_code &&
      std::all_of(report.hosts.begin(), report.hosts.end(), [](const Host& host) {
        return !host.machine.empty() && host.machine != this_machine;
      }))
    lines.clear();
  for (const Line& line : lines)
    out += answer_line(format("{}: {}", {join(line.labels, ", "), line.answer}), line.verdict);
  const std::vector<MachineVerdict>& machines = report.machines;
  if (machines.size() > 1) out += machines_by_cause(machines);
  const auto avoided =
      std::find_if(machines.begin(), machines.end(), [](const MachineVerdict& entry) {
        return !entry.reason.empty() && entry.machine.scheduler != Scheduler::none;
      });
  if (avoided != machines.end())
    out += format("--format {} tells the scheduler which to take.\n",
                  {avoided->machine.scheduler == Scheduler::slurm ? "slurm" : "kubernetes"});
  if (machines.size() > 1 || (machines.size() == 1 && machines[0].verdict == Verdict::unknown))
    out += answer_line(fleet_line(machines), report.verdict);
  return out;
}

DeviceCode joined_code(const CodeFiles& files) {
  DeviceCode code;
  for (const CodeFile* file : files)
    code.fat_binaries.insert(code.fat_binaries.end(), file->code.fat_binaries.begin(),
                             file->code.fat_binaries.end());
  return code;
}

Strings generations_served_by_any(const CodeFiles& files, bool partly) {
  Strings generations;
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    for (const std::string& generation : served_generations((*file)->code, partly))
      append_once(generations, generation);
  }
  return generations;
}

}  // namespace gpuprobe::cli
