#include <algorithm>

#include "cli/check_report.hpp"
#include "cli/named_gpus.hpp"
#include "cli/output.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::cli {
namespace {

// A package, a file, or files that look alike.
struct Entry {
  std::string name;
  std::vector<Judgement> judgements;
  std::vector<const FileCheck*> code;  ///< Alternatives.
  int more = 0;
};

Colour colour_of(Verdict verdict) {
  constexpr Colour colours[] = {Colour::good, Colour::good,    Colour::warning,
                                Colour::bad,  Colour::warning, Colour::dim};
  return colours[static_cast<int>(verdict)];
}

std::string verdict_text(const Judgement& judgement) {
  return format(judgement.verdict == Verdict::partial ? "{} {}/{}" : "{}",
                {verdict_name(judgement.verdict), judgement.served, judgement.total});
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
  for (const PackageCheck& package : report.packages) {
    const bool stands_alone = report.packages.size() == 1;
    const bool is_minor = package.role == PackageCheck::Role::library ||
                          (package.main.empty() && !package.framework && !stands_alone);
    if (is_minor && !verbose) continue;
    Entry entry{package_label(package.package()), {}, package.main};
    if (package.built_for == BuiltFor::directml) entry.name += " (DirectML)";
    if (package.role != PackageCheck::Role::leading) entry.name += " *";
    for (std::size_t i = 0; i < package.gpus.size(); ++i)
      entry.judgements.emplace_back(package.gpus[i].judgement).verdict =
          package_verdict(package, i);
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<Entry> file_entries(const CheckReport& report, bool verbose) {
  constexpr std::size_t most_apart = 12;
  std::vector<const FileCheck*> files = report.loose_files;
  if (verbose) files.clear();
  for (std::size_t i = 0; verbose && i < report.files.size(); ++i)
    files.push_back(&report.files[i]);

  std::vector<Entry> entries;
  std::map<std::string, std::size_t> places;
  for (const FileCheck* file : files) {
    const Entry entry{file->path, file->judgements, {file}};
    std::string look = report.targets.empty() ? holdings(entry) + file->code.damage : "";
    for (const Judgement& judgement : file->judgements) look += verdict_name(judgement.verdict);
    const auto [place, is_new] = places.try_emplace(look, entries.size());
    if (is_new || verbose || files.size() <= most_apart) {
      entries.push_back(entry);
    } else {
      ++entries[place->second].more;
      if (!report.targets.empty()) entries[place->second].code.push_back(file);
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
                   return verdict_text(entry.judgements[i]) ==
                          verdict_text(entry.judgements[column[0]]);
                 });
        });
    (alike == columns.end() ? columns.emplace_back() : *alike).push_back(i);
  }
  return columns;
}

Table verdict_table(const char* heading, const std::vector<Entry>& entries, const Targets& targets,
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
      row.emplace_back(verdict_text(entry.judgements[column[0]]),
                       colour_of(entry.judgements[column[0]].verdict));
    row.emplace_back(or_dash(holdings(entry)));
    table.add(row);
  }
  table.narrow(titles.size() - 1, output_width(), 12, Keep::start);
  table.narrow(0, output_width(), 20, Keep::end);
  return table;
}

std::string fitted_table(const char* heading, const std::vector<Entry>& entries,
                         const Targets& targets) {
  if (entries.empty()) return {};
  const Table table = verdict_table(heading, entries, targets, false);
  return (table.width() <= output_width() ? table : verdict_table(heading, entries, targets, true))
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

std::string answer_text(const GpuAnswer& answer) {
  switch (answer.verdict) {
    case Verdict::runs: return "yes";
    case Verdict::jit: return "yes, once the driver has compiled its PTX";
    case Verdict::partial: return "in part, " + answer.reason;
    case Verdict::fails: return "no, " + answer.reason;
    case Verdict::unknown: return "cannot tell, " + answer.reason;
    case Verdict::no_gpu_code: break;
  }
  return "there is no code for a GPU of this vendor";
}

std::string fleet_line(const std::vector<MachineVerdict>& machines) {
  Strings others;
  std::int64_t broken = 0;
  for (const MachineVerdict& machine : machines) {
    if (!surely_runs(machine.verdict)) others.push_back(machine.machine->name);
    broken += machine.machine->fault ? 1 : 0;
  }
  const std::string line = format("It runs on {} of {}",
                                  {machines.size() - others.size(),
                                   counted(static_cast<std::int64_t>(machines.size()), "machine")});
  if (others.empty()) return line + '.';
  return format(broken > 0 ? "{}, and not on {}. Of those, {} had a fault when recorded."
                           : "{}, and not on {}.",
                {line, list_text(others, 4), broken});
}

}  // namespace

std::string check_details(const CheckReport& report, bool verbose) {
  const std::vector<Entry> packages = package_entries(report, verbose);
  const std::vector<Entry> files = file_entries(report, verbose);
  std::string out = report.targets.empty() ? listing(packages)
                                           : fitted_table("PACKAGE", packages, report.targets);
  if (std::any_of(packages.begin(), packages.end(),
                  [](const Entry& entry) { return ends_with(entry.name, "*"); }))
    out += "* is needed by another package, and does not decide the answer by itself\n";
  if (packages.size() < report.packages.size())
    out += format("--verbose shows {}, and each file\n",
                  {counted(static_cast<std::int64_t>(report.packages.size() - packages.size()),
                           "more package")});
  out += report.targets.empty() ? listing(files) : fitted_table("FILE", files, report.targets);
  if (report.without_code > 0 && packages.empty()) {
    out +=
        format("{}: {} without GPU code\n",
               {verdict_name(Verdict::no_gpu_code),
                counted(report.without_code, files.empty() ? "binary file" : "other binary file")});
  }
  return out;
}

std::string check_answers(const CheckReport& report, const std::vector<MachineVerdict>& machines) {
  constexpr std::size_t most_apart = 8;
  if (report.verdict == Verdict::no_gpu_code) return {};
  const Strings titles = column_titles(report.targets);
  std::vector<std::pair<Strings, const GpuAnswer*>> lines;
  for (std::size_t i = 0; i < report.targets.size(); ++i) {
    const Target& gpu = report.targets[i];
    const GpuAnswer& answer = report.answers[i];
    const auto alike = std::find_if(lines.begin(), lines.end(), [&](const auto& line) {
      return titles.size() > most_apart && answer_text(*line.second) == answer_text(answer);
    });
    // The GPUs of a generation share its name.
    const bool title_is_enough =
        gpu.name.empty() || (titles[i] == gpu.name && !includes(titles, gpu.name + " #2"));
    std::string label =
        title_is_enough || titles.size() > most_apart ? titles[i] : target_label(gpu);
    if (contains(titles[i], "#") && label != titles[i])
      label = format("{}, {}", {titles[i], label});
    (alike == lines.end() ? lines.emplace_back(Strings(), &answer) : *alike).first.push_back(label);
  }
  std::string out = lines.empty() ? "" : "\n";
  for (const auto& [labels, answer] : lines)
    out += paint(wrap(printable(format("{}: {}", {join(labels, ", "), answer_text(*answer)})),
                      output_width()),
                 colour_of(answer->verdict)) +
           '\n';
  return machines.size() > 1 ? out + wrap(printable(fleet_line(machines)), output_width()) + '\n'
                             : out;
}

}  // namespace gpuprobe::cli
