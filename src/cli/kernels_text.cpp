#include <algorithm>
#include <cmath>

#include "cli/kernels_report.hpp"
#include "cli/named_gpus.hpp"
#include "cli/output.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::cli {
namespace {

enum class Interest { does_not_launch, hollow, spills, block_differs, state_differs, alike };

Interest interest_of(const KernelReport& kernel, const KernelsReport& report) {
  Interest interest = Interest::alike;
  Number block;
  for (std::size_t i = 0; i < kernel.gpus.size(); ++i) {
    const KernelOnGpu& gpu = kernel.gpus[i];
    const std::optional<LaunchFit> fit = launch_fit(report, kernel, i);
    if (fit && !fit->obstacles.empty()) return Interest::does_not_launch;
    if (is_hollow_by_accident(kernel, i)) interest = Interest::hollow;
    if (gpu.resources.spills && gpu.resources.spills->stored > 0)
      interest = std::min(interest, Interest::spills);
    if (block && gpu.max_block && gpu.max_block != block)
      interest = std::min(interest, Interest::block_differs);
    if (gpu.state != kernel.gpus[0].state) interest = std::min(interest, Interest::state_differs);
    if (gpu.max_block) block = gpu.max_block;
  }
  return interest;
}

std::string number_or_dash(const Number& number) { return number ? std::to_string(*number) : "-"; }

Colour colour_of(KernelState state) {
  return is_hollow(state)                ? Colour::bad
         : state == KernelState::unknown ? Colour::warning
                                         : Colour::good;
}

// From the column STATE on.
Table::Row cells_of(const KernelsReport& report, const KernelReport& kernel, std::size_t target) {
  const KernelOnGpu& gpu = kernel.gpus[target];
  const Resources& resources = gpu.resources;
  Table::Row cells{{state_name(gpu.state), colour_of(gpu.state)},
                   or_dash(gpu.object),
                   number_or_dash(resources.registers),
                   number_or_dash(resources.shared_memory),
                   number_or_dash(resources.stack),
                   number_or_dash(resources.spills ? resources.spills->stored : Number()),
                   number_or_dash(gpu.max_block)};
  if (!report.launch) return cells;
  const std::optional<LaunchFit> fit = launch_fit(report, kernel, target);
  const std::optional<bool> answer = fit ? launches(*fit) : std::nullopt;
  cells.push_back(!fit      ? Table::Cell("-")
                  : !answer ? Table::Cell("unknown", Colour::warning)
                  : *answer ? Table::Cell("yes", Colour::good)
                            : Table::Cell("no", Colour::bad));
  cells.emplace_back(number_or_dash(fit && fit->residency ? fit->residency->blocks : Number()));
  return cells;
}

// GPUs with the same figures share a row.
void add_kernel_rows(Table& table, const KernelsReport& report, const KernelReport& kernel,
                     const Strings& titles, const std::string& name) {
  const auto same_text = [](const Table::Cell& a, const Table::Cell& b) {
    return a.text == b.text;
  };
  std::vector<Table::Row> rows;
  for (std::size_t i = 0; i < titles.size(); ++i) rows.push_back(cells_of(report, kernel, i));
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    const Table::Row& cells = rows[first];
    Strings gpus;
    for (;
         end < rows.size() && std::equal(cells.begin(), cells.end(), rows[end].begin(), same_text);
         ++end)
      gpus.push_back(titles[end]);
    Table::Row row{first == 0 ? name : "", gpus.size() > 2
                                               ? format("{} to {}", {gpus.front(), gpus.back()})
                                               : join(gpus, ", ")};
    row.insert(row.end(), cells.begin(), cells.end());
    table.add(row);
  }
}

// Where names must be cut, their ends tell more kernels apart than their namespaces do.
std::string name_for_narrow_table(const std::string& name) {
  const std::string text = short_kernel_name(name, 40);
  const std::size_t scope = until(text, "<").rfind("::");
  return scope == string_view::npos ? text : text.substr(scope + 2);
}

std::string kernel_table(const KernelsReport& report, bool complete) {
  const std::size_t most =
      complete ? SIZE_MAX
               : std::max<std::size_t>(30 / std::max<std::size_t>(report.targets.size(), 1), 4);
  std::vector<std::pair<Interest, const KernelReport*>> ordered;
  for (const KernelReport& kernel : report.kernels)
    ordered.emplace_back(interest_of(kernel, report), &kernel);
  std::stable_sort(ordered.begin(), ordered.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  const bool one_file = report.kernels.front().file == report.kernels.back().file;

  const Strings titles = column_titles(report.targets);
  Strings columns{"KERNEL",  "GPU",    "STATE",   "CODE",  ">REGS",
                  ">SHARED", ">STACK", ">SPILLS", ">BLOCK"};
  if (report.launch) append_all(columns, {"FITS", ">PER SM"});
  Table table(columns);
  for (std::size_t i = 0; i < std::min(most, ordered.size()); ++i) {
    const KernelReport& kernel = *ordered[i].second;
    constexpr std::size_t width_of_figures = 64;
    const std::string name =
        kernel.name.size() + width_of_figures > output_width() ? name_for_narrow_table(kernel.name)
        : complete || kernel.name.size() <= 60
            ? kernel.name
            : shorten(printable(short_kernel_name(kernel.name)), 60, Keep::start);
    const std::string file =
        complete ? kernel.file : shorten(printable(kernel.file), 50, Keep::end);
    add_kernel_rows(table, report, kernel, titles,
                    one_file ? name : format("{} in {}", {name, file}));
  }
  table.narrow(0, output_width(), 16, Keep::start);
  table.drop("STACK", output_width());
  return table.text() +
         (ordered.size() > most
              ? format("and {} more, which --verbose or --filter shows\n", {ordered.size() - most})
              : "");
}

// "1.9 MiB". Code is smaller than a GPU's memory, for which size_text() is made.
std::string code_size(std::int64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  auto size = static_cast<double>(bytes) / 1024;
  const char* unit = "KiB";
  for (const char* larger : {"MiB", "GiB"}) {
    if (size < 1024) break;
    size /= 1024;
    unit = larger;
  }
  const long long tenths = std::llround(size * 10);
  return format("{}.{} {}", {tenths / 10, tenths % 10, unit});
}

std::string size_table(const std::vector<ArchitectureSize>& sizes) {
  Table table({"CODE", ">IN FILE", ">UNPACKED", ""});
  std::int64_t stored = 0;
  std::int64_t plain = 0;
  for (const ArchitectureSize& size : sizes) {
    stored += size.stored;
    plain += size.plain;
    const std::string same = list_text(size.same_as, 3);
    const std::string remark =
        size.identical == 0 ? ""
        : size.identical == size.stored
            ? format("the same code as {}, so it could go", {same})
            : format("{} of it is the same code as {}", {code_size(size.identical), same});
    table.add({size.object, code_size(size.stored), code_size(size.plain), remark});
  }
  table.add({"in all", code_size(stored), code_size(plain), ""});
  return table.text();
}

std::string launch_answer(const KernelsReport& report, std::size_t target) {
  std::int64_t asked = 0;
  std::int64_t failing = 0;
  std::int64_t unknown = 0;
  for (const KernelReport& kernel : report.kernels) {
    const std::optional<LaunchFit> fit = launch_fit(report, kernel, target);
    if (!fit) continue;
    ++asked;
    failing += launches(*fit) == false ? 1 : 0;
    unknown += launches(*fit).has_value() ? 0 : 1;
  }
  const std::string all = counted(asked, "kernel");
  if (failing > 0) return format("no, the launch does not fit {} of {}", {failing, all});
  if (unknown > 0) return format("cannot tell whether the launch fits {} of {}", {unknown, all});
  const bool any_unread =
      std::any_of(report.findings.begin(), report.findings.end(), [](const Finding& finding) {
        return has_code(finding, Code::file_damaged) || has_code(finding, Code::file_unreadable);
      });
  if (any_unread) return "cannot tell, because some kernels were not read";
  return asked == 0 ? "no kernel to launch" : format("yes, the launch fits {}", {all});
}

}  // namespace

std::string kernel_tables(const KernelsReport& report, KernelListing listing) {
  const bool lists_kernels = !report.kernels.empty();
  const std::string kernels =
      lists_kernels ? kernel_table(report, listing == KernelListing::all) : "";
  return report.sizes && !report.sizes->empty()
             ? format(lists_kernels ? "{}\n{}" : "{}{}", {kernels, size_table(*report.sizes)})
             : kernels;
}

std::string kernel_summary(const KernelsReport& report) {
  if (report.kernels.empty()) return "No kernel found.\n";
  const Strings titles = column_titles(report.targets);
  std::string out = "\n";
  for (std::size_t i = 0; i < titles.size(); ++i) {
    std::map<KernelState, std::int64_t> counts;
    for (const KernelReport& kernel : report.kernels) ++counts[kernel.gpus[i].state];
    Strings parts;
    for (const auto& [state, count] : counts)
      parts.push_back(format(
          "{} {}", {count, state == KernelState::runs && count > 1 ? "run" : state_name(state)}));
    out += format("{}: {}\n", {printable(titles[i]), join(parts, ", ")});
  }
  if (!report.launch) return out;
  out += '\n';
  for (std::size_t i = 0; i < titles.size(); ++i)
    out += format("{}: {}\n", {printable(titles[i]), launch_answer(report, i)});
  return out;
}

}  // namespace gpuprobe::cli
