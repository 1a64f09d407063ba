#include <algorithm>
#include <utility>

#include "fleet/names/gpu_lookup.hpp"
#include "fleet/profile_forms.hpp"
#include "formats/csv.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr string_view csv_delimiters = ";\t,";

Strings cells_of(string_view line, char delimiter) {
  const Strings cells = split_csv_row(line, delimiter).value_or(Strings{std::string(line)});
  // A spreadsheet that expects another delimiter keeps the whole line in its first cell.
  const bool is_wrapped =
      contains(cells[0], ", ") && join(cells, "") == cells[0] && cells[0] != line;
  return is_wrapped ? split_csv_row(cells[0], ',').value_or(cells) : cells;
}

bool has_brand(string_view cell) {
  return is_one_of(lower(until(cell, " ")), {"nvidia", "tesla", "geforce", "quadro", "grid"});
}
bool has_digit(string_view cell) { return std::any_of(cell.begin(), cell.end(), is_digit); }

bool is_capability_cell(string_view cell) {
  return (cell.size() == 3 || cell.size() == 4) &&
         parse_number(until(cell, ".,")).value_or(99) < 20 &&
         until(cell, ".,").size() == cell.size() - 2 && is_digit(cell.back());
}

// A sentence such as "NVIDIA DGX Server Version 6" is no name.
bool is_gpu_name_cell(string_view cell) {
  return !cell.empty() && !is_digit(cell[0]) && cell.size() < 64 && !lookup_gpu(cell).empty();
}

std::string column_title(string_view cell) {
  const std::string title = join(split(lower(until(cell, "[(")), " _"), "_");
  if (title == "gpu_bus_id") return "pci.bus_id";
  if (is_one_of(title, {"model", "gpu_model", "gpu_type", "product"})) return "name";
  if (is_one_of(title, {"gpus", "#gpus", "#_gpus", "ngpus", "n_gpus", "num_gpus", "number_of_gpus",
                        "gpus_per_node", "number", "quantity", "qty"}))
    return "count";
  if (is_one_of(title, {"arch", "architecture", "cpu_arch"})) return "processor";
  if (is_one_of(title, {"kmd_version", "driver"})) return "driver_version";
  if (title == "compute_capability") return "compute_cap";
  if (title == "memory_total") return "memory.total";
  if (is_one_of(title, {"hostname", "node", "machine", "server"})) return "host";
  return starts_with(title, "gpu_") ? title.substr(4) : title;
}

// Without a header, a column is known by the look of its first value.
std::string guess_title(string_view cell) {
  if (is_capability_cell(cell)) return "compute_cap";
  if (starts_with(cell, "GPU-")) return "uuid";
  if (ends_with(cell, "MiB")) return "memory.total";
  // A power limit looks like a driver's version, but ends in ".00".
  if (const Version version = Version::parse(cell);
      version.major >= 300 && (version.minor > 0 || version.patch >= 0))
    return "driver_version";
  return has_brand(cell) || is_gpu_name_cell(cell) ? "name" : "";
}

// "40,960", "40.960" and "40 960" are the same number of MiB, but "79,6" and "79.647" GiB have
// fractions.
Number parse_memory(string_view cell, string_view column_unit) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  const std::string unit =
      lower(trim(cell.substr(end)).empty() ? column_unit : trim(cell.substr(end)));
  const std::size_t mark = cell.substr(0, end).find_last_of(".,");
  const bool groups = end - mark == 4 && !starts_with(unit, "g") && !starts_with(unit, "t");
  std::string number;
  for (std::size_t i = 0; i < end; ++i) {
    if (is_alphanumeric(cell[i]) || cell[i] == '-') number += cell[i];
    if (i == mark && !groups) number += '.';
  }
  // nvidia-smi has written MB for MiB, and people write GB for GiB.
  const Number size =
      parse_size(number + (unit.size() == 2 && unit[1] == 'b' ? unit.substr(0, 1) : unit));
  constexpr std::int64_t least = 128 << 20;
  return size >= Number(least) ? size : Number();
}

Capability read_capability(std::string cell, const char* where) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  const Version value = Version::parse(cell);  // A spreadsheet writes 8.0 as 8, or as 8.00.
  const int minor = after(cell, ".").size() == 2 && value.minor % 10 == 0
                        ? value.minor / 10
                        : std::max(value.minor, 0);
  if (value.major < 1 || value.major > 19 || minor > 9 || value.patch >= 0)
    throw SyntaxError{where,
                      format("compute_cap is \"{}\", where one such as 8.6 is needed", {cell})};
  return {value.major, minor};
}

std::int64_t read_count(const std::string& cell, const char* where) {
  const bool is_whole = ends_with(cell, ".0") || ends_with(cell, ",0");  // As pandas writes it.
  const Number count = parse_number(is_whole ? cell.substr(0, cell.size() - 2) : cell);
  if (!count)
    throw SyntaxError{where, format("the count is \"{}\", where one such as 8 is needed", {cell})};
  return *count;
}

}  // namespace

bool CsvReader::continues(string_view text) const {
  return !titles_.empty() && contains(text, "\"") && !split_csv_row(text, delimiter_);
}

bool CsvReader::read_line(string_view line) {
  if (take_header(line)) return true;
  if (titles_.empty() && !guess_header(line)) {
    // Without a header, a line that names an unknown GPU shows as a row only when others follow it.
    const Strings cells = cells_of(line, ',');
    const auto names_gpu = [](const std::string& cell) {
      return has_brand(cell) && has_digit(cell) && !contains(lower(cell), "version");
    };
    if (suspect_.empty() && std::any_of(cells.begin(), cells.end(), names_gpu)) suspect_ = line;
    return false;
  }
  if (const string_view suspect = std::exchange(suspect_, {});
      !suspect.empty() && cells_of(suspect, delimiter_).size() == titles_.size())
    read_row(cells_of(suspect, delimiter_), suspect.data());
  const Strings cells = titles_.size() == 1 && is_capability_cell(line)
                            ? Strings{std::string(line)}
                            : cells_of(line, delimiter_);
  if (is_one_of(lower(cells[0]), {"total", "sum"}) && !mentions_gpu(line)) return true;
  if (!is_row(cells)) return false;
  read_row(cells, line.data());
  return true;
}

void CsvReader::finish() {
  if (header_) throw SyntaxError{header_, "no GPU follows this header"};
}

bool CsvReader::take_header(string_view line) {
  const std::string lowered = lower(line);
  if (!contains_any(lowered, {"name", "model", "compute", "memory", "uuid", "driver"}))
    return false;
  bool is_other_csv = false;
  for (const char delimiter : csv_delimiters) {
    const Strings cells = cells_of(line, delimiter);
    Strings titles;
    for (const std::string& cell : cells) titles.push_back(column_title(cell));
    is_other_csv |= includes(titles, "memory.total") || includes(titles, "uuid") ||
                    (includes(titles, "driver_version") && contains(lowered, "version"));
    // The rest of a line that this delimiter does not split may hide behind a unit's bracket.
    if ((!includes(titles, "name") && !includes(titles, "compute_cap")) ||
        (cells.size() == 1 && delimiter != csv_delimiters.back()))
      continue;
    finish();
    const bool was_sorted_last = guessed_ && titles.size() == titles_.size();
    report_.end_machine();
    memory_unit_ = "MiB";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Strings parts = split(cells[i], "[]()");
      if (titles[i] == "memory.total" && parts.size() > 1) memory_unit_ = parts[1];
    }
    delimiter_ = delimiter;
    titles_ = titles;
    guessed_ = false;
    counts_each_row_ = includes(titles, "uuid") || includes(titles, "index") ||
                       includes(titles, "pci.bus_id") ||
                       (contains_any(lowered, {", count", "count, "}) && !includes(titles, "host"));
    suspect_ = {};
    header_ = was_sorted_last ? nullptr : line.data();
    return true;
  }
  if (is_other_csv)
    throw SyntaxError{line.data(),
                      "this CSV has neither a column name nor compute_cap, so it does not say "
                      "which GPUs these are"};
  return false;
}

bool CsvReader::guess_header(string_view line) {
  const auto splits = [line](char delimiter) {
    return split_csv_row(line, delimiter).value_or(Strings()).size() > 1;
  };
  const char delimiter = splits(';') ? ';' : splits('\t') ? '\t' : ',';
  const Strings cells =
      is_capability_cell(line) ? Strings{std::string(line)} : cells_of(line, delimiter);
  Strings titles;
  bool certain = false;
  for (const std::string& cell : cells) {
    titles.push_back(guess_title(cell));
    certain |=
        titles.back() == "name" && (cells.size() > 1 || has_brand(cell)) && is_gpu_name_cell(cell);
  }
  // A brand beside one of nvidia-smi's values is a row, even if the GPU is not known.
  certain |=
      includes(titles, "compute_cap") ||
      (includes(titles, "name") && (includes(titles, "memory.total") || includes(titles, "uuid") ||
                                    includes(titles, "driver_version")));
  if (!certain) return false;
  delimiter_ = delimiter;
  titles_ = titles;
  memory_unit_ = "MiB";
  guessed_ = true;
  return true;
}

// A row with a value too few or too many is still one, and is refused.
bool CsvReader::is_row(const Strings& cells) const {
  if (cells.size() == titles_.size() && is_gpu_name_cell(cells[0])) return true;
  return std::any_of(cells.begin(), cells.end(), [&](const std::string& cell) {
    const bool is_value = has_digit(cell) && split(cell, " ").size() <= 3;
    const bool is_sentence = ends_with(cell, ".") && !ends_with(cell, "...") && !mentions_gpu(cell);
    return (has_brand(cell) && !is_sentence) ||
           (is_value && (cells.size() == titles_.size() || cells.size() > 1));
  });
}

void CsvReader::read_row(const Strings& cells, const char* where) {
  if (cells.size() != titles_.size())
    throw SyntaxError{where, format("the row has {} values, where {} are needed",
                                    {cells.size(), titles_.size()})};
  Device gpu;
  Driver driver;
  string_view host;
  string_view failure;
  string_view processor;
  std::int64_t count = 1;
  bool is_split = false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string& title = titles_[i];
    const std::string& cell = cells[i];
    if (is_one_of(cell, {"[GPU is lost]", "[GPU requires reset]", "[Unknown Error]", "ERR!"}))
      failure = cell;
    if (cell.empty() || cell[0] == '[' || cell == failure || lower(cell) == "n/a") continue;
    if (title == "name" && !gpu.name.empty() && gpu.name != cell && is_gpu_name_cell(gpu.name)) {
      if (is_gpu_name_cell(cell))
        throw SyntaxError{
            where, format("the row names both {} and {}. Give each a row", {gpu.name, cell})};
    } else if (title == "name") {
      gpu.name = cell;
    }
    if (title == "processor") processor = cell;
    if (title == "mig.mode.current") is_split = cell == "Enabled";
    if (title == "count" && !counts_each_row_) count = read_count(cell, where);
    if (title == "host") host = cell;
    if (title == "uuid") gpu.uuid = cell;
    if (title == "pci.bus_id") gpu.pci_bus_id = normal_bus_id(cell);
    if (title == "index") gpu.nvml_index = parse_number(cell);
    if (title == "driver_version") driver.version = join(split(cell, ","), ".");
    if (title == "compute_cap") set_capability(gpu, read_capability(cell, where));
    if (title != "memory.total") continue;
    // Without a header there may be several sizes, of which the largest is the total.
    const Number size = parse_memory(cell, memory_unit_);
    if (!size && !guessed_)
      throw SyntaxError{
          where, format("memory.total is \"{}\", where one such as 8192 MiB is needed", {cell})};
    gpu.memory_total = std::max(gpu.memory_total, size);
  }
  header_ = nullptr;
  const bool is_later_sample = includes(titles_, "timestamp") && report_.has_seen(gpu, host);
  if (is_split) gpu.memory_total.reset();  // A program gets a slice, of which a CSV says nothing.
  if (!is_later_sample && (failure.empty() || !gpu.name.empty() || !gpu.arch.empty())) {
    for (std::int64_t i = 0; i < count; ++i) report_.add_gpu(gpu, driver, host, where);
    if (count > 0 && !processor.empty()) report_.set_processor(processor);
  }
  if (!failure.empty())
    report_.add_failed_gpu(format("nvidia-smi shows {} for a GPU", {failure}), host);
}

}  // namespace gpuprobe::fleet
