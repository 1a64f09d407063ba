// The CSV of `nvidia-smi --query-gpu`, also after a trip through a spreadsheet.
#include "formats/json.hpp"
#include "formats/profile.hpp"
#include "knowledge/gpu_lookup.hpp"
#include "knowledge/releases.hpp"
#include "model/device.hpp"
#include "model/finding.hpp"

namespace gpuprobe::detail {
namespace {

constexpr std::size_t longest_csv_line = 16384;

char guess_delimiter(string_view line) {
  return contains(line, ";") ? ';' : contains(line, "\t") ? '\t' : ',';
}

Strings csv_cells(string_view line, char delimiter) {
  Strings cells;
  std::string cell;
  bool quoted = false;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == delimiter && !quoted)) {
      cells.emplace_back(trim(cell));
      cell.clear();
    } else if (line[i] != '"') {
      cell += line[i];
    } else if (quoted && i + 1 < line.size() && line[i + 1] == '"') {
      cell += line[i++];
    } else {
      quoted = !quoted;
    }
  }
  return cells;
}

bool has_brand(string_view cell) {
  return includes(split("nvidia tesla geforce quadro grid", " "), lower(until(cell, " ")));
}

bool is_capability_cell(string_view cell) {
  return (cell.size() == 3 || cell.size() == 4) &&
         parse_number(until(cell, ".,")).value_or(99) < 20 &&
         until(cell, ".,").size() == cell.size() - 2 && is_digit(cell.back());
}

// A sentence such as "NVIDIA-SMI has failed" or "NVIDIA DGX Server Version 6" is no name.
bool is_gpu_name_cell(string_view cell) {
  return !cell.empty() && !is_digit(cell[0]) && cell.size() < 64 && !lookup_gpu(cell).empty();
}

std::string column_title(string_view cell) {
  const std::string title = lower(trim(until(cell, "[")));
  return title == "gpu_bus_id"        ? "pci.bus_id"
         : starts_with(title, "gpu_") ? title.substr(4)
         : title == "kmd_version"     ? "driver_version"
                                      : title;
}

// Without a header, a column is known by the look of its first value.
std::string guess_title(string_view cell) {
  if (is_capability_cell(cell)) return "compute_cap";
  if (starts_with(cell, "GPU-")) return "uuid";
  if (ends_with(cell, "MiB")) return "memory";
  if (const Version version = Version::parse(cell); version.major >= 300 && version.minor >= 0)
    return "driver_version";
  return has_brand(cell) || is_gpu_name_cell(cell) ? "name" : "";
}

bool is_failure(string_view line) {
  for (const char* words : {"NVIDIA-SMI has failed", "NVIDIA-SMI couldn't", "No devices were found",
                            "Failed to initialize NVML", "Unable to determine the device handle"}) {
    if (starts_with(line, words)) return true;
  }
  return false;
}

class CsvReader {
 public:
  CsvReader(string_view label, MachineSink& sink, ReportTally& tally)
      : label_(label), sink_(sink), tally_(tally) {}

  void read(string_view text) {
    for (; !text.empty(); text = after(text, "\n")) {
      const string_view line = trim(text.substr(0, text.find('\n')));
      if (!line.empty() && line.size() < longest_csv_line) read_line(line);
    }
    end_report();
  }

 private:
  void read_line(string_view line) {
    where_ = line.data();
    if (is_failure(line)) {
      ++tally_.failures;
      return;
    }
    Strings cells = csv_cells(line, guess_delimiter(line));
    // A spreadsheet that expects semicolons keeps the whole line in its first cell.
    if (contains(cells[0], ", ") && join(cells, "") == cells[0])
      cells = csv_cells(std::string(cells[0]), ',');
    if (titles_.size() == 1 && cells.size() == 2 && is_capability_cell(line))
      cells = split(line, "");
    if (join(cells, "").empty() || take_header(cells)) return;
    if (titles_.empty() && !guess_header(cells)) return keep_suspect(cells);
    if (!suspect_.empty() && suspect_.size() == titles_.size()) {
      where_ = suspect_place_;
      read_row(suspect_);
      where_ = line.data();
    }
    suspect_.clear();
    if (is_row(cells)) read_row(cells);
  }

  // Without a header, a line that names an unknown GPU shows as a row only when others follow it.
  void keep_suspect(Strings& cells) {
    bool names_gpu = false;
    for (const std::string& cell : cells)
      names_gpu |=
          has_brand(cell) && until(cell, "0123456789") != cell && !contains(lower(cell), "version");
    if (names_gpu && !suspect_.empty()) return;
    suspect_.clear();
    if (names_gpu) suspect_.swap(cells);
    suspect_place_ = where_;
  }

  bool take_header(const Strings& cells) {
    Strings titles;
    for (const std::string& cell : cells) titles.push_back(column_title(cell));
    if (!includes(titles, "name") && !includes(titles, "compute_cap")) {
      if (!includes(titles, "memory.total") && !includes(titles, "uuid") &&
          !includes(titles, "driver_version"))
        return false;
      throw SyntaxError{where_,
                        "this CSV has neither a column name nor compute_cap, so it does not say "
                        "which GPUs these are"};
    }
    end_report();
    suspect_.clear();
    titles_.swap(titles);
    header_ = where_;
    return true;
  }

  bool guess_header(const Strings& cells) {
    Strings titles;
    bool certain = false;
    for (const std::string& cell : cells) {
      titles.push_back(guess_title(cell));
      certain |= titles.back() == "compute_cap" ||
                 (titles.back() == "name" && (cells.size() > 1 || has_brand(cell)) &&
                  is_gpu_name_cell(cell));
    }
    // A brand beside one of nvidia-smi's values is a row, even if the GPU is not known.
    certain |=
        includes(titles, "name") && (includes(titles, "memory") || includes(titles, "uuid") ||
                                     includes(titles, "driver_version"));
    if (certain) titles_.swap(titles);
    return certain;
  }

  // Anything else is a remark, such as "Connection to node1 closed."
  [[nodiscard]] bool is_row(const Strings& cells) const {
    if (!cells[0].empty() && contains("=#*-", cells[0].substr(0, 1))) return false;  // A title.
    for (const std::string& cell : cells) {
      const bool model = until(cell, "0123456789") != cell && split(cell, " ").size() <= 3;
      if (has_brand(cell) || (model && (cells.size() == titles_.size() || cells.size() > 1)))
        return true;
    }
    return cells.size() == titles_.size() && is_gpu_name_cell(cells[0]);
  }

  void read_cell(Device& device, string_view title, std::string cell) {
    if (cell.empty() || cell[0] == '[' || lower(cell) == "n/a") return;
    if (title == "name") {
      device.name = cell;
      return;
    }
    for (char& c : cell) c = c == ',' ? '.' : c;
    if (title == "uuid") device.uuid = cell;
    if (title == "pci.bus_id") device.pci_bus_id = normal_bus_id(cell);
    if (title == "index") device.nvml_index = parse_number(cell);
    if (title == "driver_version") driver_ = {cell, cuda_of_driver(cell), {}};
    if (title == "compute_cap") {
      const Version value = Version::parse(cell);  // A spreadsheet writes 8.0 as 8.
      if (value.major < 20)
        set_capability(device, {value.major, value.minor < 0 ? 0 : value.minor});
      if (!device.compute_capability)
        throw SyntaxError{where_,
                          format("compute_cap is \"{}\", where one such as 8.6 is needed", {cell})};
    }
    if (title == "memory.total" || title == "memory") {
      const Number size = parse_size(is_digit(cell.back()) ? format("{} MiB", {cell}) : cell);
      if (!size)
        throw SyntaxError{
            where_, format("memory.total is \"{}\", where one such as 8192 MiB is needed", {cell})};
      if (*size > device.memory_total.value_or(0)) device.memory_total = size;
    }
  }

  void read_row(const Strings& cells) {
    if (cells.size() != titles_.size()) {
      throw SyntaxError{where_, format("the row has {} values, where {} are needed",
                                       {cells.size(), titles_.size()})};
    }
    Device device;
    device.vendor = "nvidia";
    device.usable = true;
    for (std::size_t i = 0; i < cells.size(); ++i) read_cell(device, titles_[i], cells[i]);
    if (device.arch.empty() && !machine_.devices.empty() &&
        machine_.devices.back().name == device.name) {
      const Version same = machine_.devices.back().compute_capability;
      set_capability(device, {same.major, same.minor});
    }
    const std::string problem = device.arch.empty() ? identify_by_name(device) : std::string();
    if (!problem.empty()) throw SyntaxError{where_, problem};
    bool other_machine = !machine_.devices.empty() && machine_.driver.version != driver_.version;
    for (const Device& known : machine_.devices) {
      if (!device.uuid.empty() && known.uuid == device.uuid) return;  // A later sample of --loop.
      other_machine |= device.nvml_index && known.nvml_index == device.nvml_index;
    }
    if (other_machine) end_report();
    machine_.driver = driver_;
    add_reported_device(machine_, device, where_);
    header_ = nullptr;
  }

  void end_report() {
    if (header_) throw SyntaxError{header_, "no GPU follows this header"};
    if (machine_.devices.empty()) return;
    sink_.take(machine_, label_);
    machine_.devices.clear();
    ++tally_.reports;
  }

  string_view label_;
  MachineSink& sink_;
  ReportTally& tally_;
  Strings titles_;
  Strings suspect_;
  const char* suspect_place_ = nullptr;
  Machine machine_;
  Driver driver_;
  const char* where_ = nullptr;
  const char* header_ = nullptr;  ///< Until its first row.
};

}  // namespace

void read_csv_reports(string_view text, string_view label, MachineSink& sink, ReportTally& tally) {
  CsvReader(label, sink, tally).read(text);
}

}  // namespace gpuprobe::detail
