#include <algorithm>
#include <deque>

#include "base/os/environment.hpp"
#include "base/os/process.hpp"
#include "cli/commands.hpp"
#include "cli/process_table.hpp"
#include "cli/terminal.hpp"
#include "inventory/processes.hpp"
#include "inventory/query.hpp"
#include "inventory/rules/selection.hpp"
#include "machine/gpus.hpp"
#include "machine/kfd.hpp"

namespace gpuprobe::cli {
namespace {

constexpr const char* enter_screen = "\033[?1049h\033[?25l";
constexpr const char* leave_screen = "\033[?25h\033[?1049l";
constexpr std::size_t longest_history = 120;

using History = std::deque<Number>;  ///< Percentages, oldest first.

struct WatchedGpu {
  Device device;
  History load;
  History memory;
};

bool has_unicode() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (!variable(name).empty()) return contains(lower(variable(name)), "utf");
  }
  return on_windows;
}

std::string bar(const Number& percent, std::size_t width) {
  const std::size_t filled = (static_cast<std::size_t>(percent.value_or(0)) * width + 50) / 100;
  const bool unicode = has_unicode();
  std::string full;
  std::string empty;
  for (std::size_t i = 0; i < filled; ++i) full += unicode ? "█" : "#";
  for (std::size_t i = filled; i < width; ++i) empty += unicode ? "░" : ".";
  return paint(full, percent >= Number(90)   ? Colour::bad
                     : percent >= Number(50) ? Colour::warning
                                             : Colour::good) +
         paint(empty, Colour::dim);
}

std::string sparkline(const History& history, std::size_t width) {
  const Strings levels = split(has_unicode() ? "▁ ▂ ▃ ▄ ▅ ▆ ▇ █" : "_ . - ~ = + * #", " ");
  std::string line;
  for (std::size_t i = history.size() - std::min(width, history.size()); i < history.size(); ++i) {
    line +=
        history[i] ? levels[static_cast<std::size_t>(history[i].value_or(0) * 7 + 50) / 100] : " ";
  }
  return line;
}

std::string padded(std::string text, std::size_t width) {
  return text.insert(0, width - std::min(text.size(), width), ' ');
}

std::string gauge(const char* title, const History& history, const std::string& value,
                  std::size_t columns) {
  constexpr std::size_t fixed = 32;  // The title, the value and the gaps.
  const std::size_t room = columns > fixed ? columns - fixed : 0;
  const std::size_t width = std::min<std::size_t>(room / 2, 30);
  if (room == 0) return clip(format("  {} {}", {title, value}), columns);
  return format("  {} {} {} {}", {title, bar(history.back(), width), padded(value, 20),
                                  sparkline(history, room - width)});
}

std::string gpu_address(const Device& device) {
  const std::string address = device_address(device);
  return address.empty() ? device.pci_bus_id : address;
}

std::string memory_text(const Device& device) {
  return format("{} / {}", {size_or_dash(device.memory_used), size_or_dash(device.memory_total)});
}

void add_full_view(Strings& lines, const WatchedGpu& gpu, std::size_t columns) {
  const Device& device = gpu.device;
  const std::string title =
      format(device.temperature ? "{}  {}  {} C" : "{}  {}",
             {gpu_address(device), printable(device.name), device.temperature.value_or(0)});
  lines.push_back(paint(clip(title, columns), Colour::bold));
  lines.push_back(gauge("load  ", gpu.load, load_text(device), columns));
  lines.push_back(gauge("memory", gpu.memory, memory_text(device), columns));
}

constexpr std::size_t address_width = 7;
constexpr std::size_t name_width = 18;
constexpr std::size_t bar_width = 8;

std::string filled(string_view text, std::size_t width) {
  const std::string kept = shorten(printable(text), width, Keep::start);
  return kept + std::string(width - display_width(kept), ' ');
}

std::string one_line_titles() {
  return format("{} {} {} {} {}", {filled("GPU", address_width), filled("NAME", name_width), "TEMP",
                                   filled("LOAD", bar_width + 5), "MEMORY"});
}

std::string one_line_view(const WatchedGpu& gpu, std::size_t columns) {
  constexpr std::size_t fixed = 75;  // All but the history of the load.
  const Device& device = gpu.device;
  const std::string start = format(
      "{} {} {}", {filled(shorten(gpu_address(device), address_width, Keep::end), address_width),
                   filled(short_gpu_name(device.name), name_width),
                   padded(device.temperature ? format("{} C", {*device.temperature}) : "-", 4)});
  const std::string load = padded(load_text(device), 4);
  const std::string memory = padded(memory_text(device), 20);
  if (columns <= fixed)
    return clip(format("{} {} {}", {start, filled(load, bar_width + 5), trim(memory)}), columns);
  return format("{} {} {} {} {} {}",
                {start, bar(gpu.load.back(), bar_width), load, bar(gpu.memory.back(), bar_width),
                 memory, sparkline(gpu.load, columns - fixed - 1)});
}

Strings process_lines(const std::vector<WatchedGpu>& gpus, const Isolation& isolation,
                      std::size_t columns) {
  std::vector<Process> processes = ProcessWatch(0, isolation).next().list;
  for (Process& process : processes) {
    add_process_facts(process);
    for (const WatchedGpu& gpu : gpus) {
      if (same_device(gpu.device, process.device)) process.device = gpu.device;
    }
  }
  if (processes.empty()) return {};
  Strings lines = split(process_table(processes, columns, false).text(), "\n");
  lines.insert(lines.begin(), "");
  return lines;
}

Strings frame(const std::vector<WatchedGpu>& gpus, std::size_t columns, bool compact, bool live) {
  Strings lines{paint(clip(format("gpuprobe watch  {}  ({} ends it)",
                                  {until(local_timestamp(), "."), live ? "q" : "Ctrl-C"}),
                           columns),
                      Colour::dim)};
  if (compact) lines.push_back(paint(clip(one_line_titles(), columns), Colour::bold));
  for (const WatchedGpu& gpu : gpus) {
    if (compact) {
      lines.push_back(one_line_view(gpu, columns));
    } else {
      add_full_view(lines, gpu, columns);
    }
  }
  return lines;
}

void draw(Strings lines, bool live) {
  if (!live) return print(join(lines, "\n") + "\n\n");
  const std::size_t rows = terminal_size().rows;
  if (lines.size() > rows) {
    lines.resize(rows);
    lines.back() = "... more below";
  }
  print("\033[H" + join(lines, "\033[K\r\n") + "\033[J");
}

void remember(History& history, const Number& percent) {
  history.push_back(percent ? Number(std::clamp<std::int64_t>(*percent, 0, 100)) : Number());
  if (history.size() > longest_history) history.pop_front();
}

Devices read_loads(const Sample& sample) {
  Devices readings = read_kfd().devices;
  for (const Strings& row : sample.rows) {
    Device& device = readings.emplace_back();
    device.pci_bus_id = normal_bus_id(row[0]);
    device.utilization = parse_number(row[1]);
    device.memory_used = parse_mebibytes(row[2]);
    device.memory_total = parse_mebibytes(row[3]);
    device.temperature = parse_number(row[4]);
    if (!starts_with(row[5], "[")) device.uuid = row[5];
  }
  return readings;
}

void update(WatchedGpu& gpu, const Devices& readings) {
  const auto found = std::find_if(readings.begin(), readings.end(), [&gpu](const Device& reading) {
    return same_device(gpu.device, reading);
  });
  const Device reading = found == readings.end() ? Device() : *found;
  Device& device = gpu.device;
  device.utilization = reading.utilization;
  device.memory_used = reading.memory_used;
  device.temperature = reading.temperature;
  if (reading.memory_total) device.memory_total = reading.memory_total;
  remember(gpu.load, device.utilization);
  remember(gpu.memory, device.memory_used && device.memory_total > Number(100)
                           ? Number(*device.memory_used / (*device.memory_total / 100))
                           : Number());
}

}  // namespace

int watch_command(const Common& common, double interval, int frames) {
  const Isolation isolation = isolation_of(common);
  const bool live = frames == 0 && is_terminal(stdout) && variable("TERM") != "dumb";
  if (live) exit_on_key('q');  // The driver may take long.
  const Machine machine = survey_gpus(Depth::thorough, isolation);
  std::vector<WatchedGpu> gpus;
  for (const Device& device : machine.devices) {
    if (device.parent_uuid.empty() &&
        (device.nvml_index || device.cuda_index || includes(device.apis, "kfd")))
      gpus.push_back({device, {}, {}});
  }
  if (gpus.empty()) {
    print_findings(machine.findings);
    return exit_status(false, machine.findings);
  }
  Query query(
      {QueryRequest::Rows::gpus,
       split("pci.bus_id utilization.gpu memory.used memory.total temperature.gpu uuid", " "),
       {},
       std::max(1, static_cast<int>(interval * 1000))},
      isolation);
  exit_on_interrupt(live ? leave_screen : "");
  if (live) print(enter_screen);
  Sample sample;
  for (std::int64_t drawn = 0; frames == 0 || drawn < frames; ++drawn) {
    if (!query.next(sample)) sleep_seconds(interval);  // There is no NVML, but there may be KFD.
    if (std::any_of(sample.findings.begin(), sample.findings.end(), is_probe_fault)) {
      if (live) print(leave_screen);
      print_findings(sample.findings);
      return exit_cannot_tell;
    }
    const Devices readings = read_loads(sample);
    for (WatchedGpu& gpu : gpus) update(gpu, readings);
    const TerminalSize size = terminal_size();
    const Strings processes = process_lines(gpus, isolation, size.columns - 1);
    constexpr std::size_t least_for_processes = 6;
    const bool compact =
        live && 1 + 3 * gpus.size() + std::min(processes.size(), least_for_processes) > size.rows;
    Strings lines = frame(gpus, size.columns - 1, compact, live);
    for (const Finding& finding : machine.findings) {
      if (has_code(finding, Code::gpu_lost))
        lines.push_back(paint(clip(printable(finding.message), size.columns - 1), Colour::bad));
    }
    append_all(lines, processes);
    draw(std::move(lines), live);
  }
  return exit_yes;
}

}  // namespace gpuprobe::cli
