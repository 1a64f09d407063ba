// nvidia-smi's query interface, byte for byte. Like it, this writes errors to stdout too.
#include "inventory/query.hpp"

#include <algorithm>
#include <utility>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"

namespace gpuprobe::cli {
namespace {

using Kind = QueryArguments::Kind;
using Rows = QueryRequest::Rows;

constexpr int other_failure = 255;

// Its exit statuses are NVML's, where it has one.
int nvidia_smi_status(int status) {
  const bool documented = status >= 0 && (status <= nvml_status::gpu_is_lost ||
                                          status == nvml_status::version_mismatch);
  return documented && status != 1 && status != 5 && status != 7 && status != 11 ? status
                                                                                 : other_failure;
}

// Scripts look for these sentences.
const char* nvidia_smi_message(int status) {
  switch (status) {
    case nvml_status::driver_not_loaded:
      return "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver. Make "
             "sure that the latest NVIDIA driver is installed and running.\n\n";
    case nvml_status::library_not_found:
      return "NVIDIA-SMI couldn't find libnvidia-ml.so library in your system.\n";
    case nvml_status::version_mismatch:
      return "Failed to initialize NVML: Driver/library version mismatch\n";
    case nvml_status::no_permission: return "Failed to initialize NVML: Insufficient Permissions\n";
    case nvml_status::not_found: return "No devices were found\n";
    default: return "Failed to initialize NVML: Unknown Error\n";
  }
}

int report_failure(int status, const Findings& findings, bool answered) {
  if (status != 0 && !answered) print(nvidia_smi_message(status));
  print_findings(findings);
  return nvidia_smi_status(status);
}

struct CsvStyle {
  bool header = true;
  bool units = true;
};

// What nvidia-smi says to arguments that it cannot use.
struct Refusal {
  std::string text;
  int status;
};

// Spaces are part of a word.
Strings comma_list(string_view text) {
  Strings words;
  for (; !text.empty(); text = after(text, ",")) {
    if (text[0] != ',') words.emplace_back(until(text, ","));
  }
  return words;
}

CsvStyle parse_style(const std::string& text) {
  const Strings words = comma_list(text);
  for (const std::string& word : words) {
    if (word != "csv" && word != "noheader" && word != "nounits")
      throw Refusal{"Format modifier is not recognized.\n", exit_bad_input};
  }
  return {!includes(words, "noheader"), !includes(words, "nounits")};
}

// An unset shell variable must not come to mean all GPUs.
Strings parse_ids(const std::optional<std::string>& text) {
  Strings ids = split(text.value_or(""), ",");
  if (text && ids.empty())
    throw Refusal{"Failed to parse device string on command line", other_failure};
  return ids;
}

void open_log(const std::string& file) {
  try {
    if (!file.empty()) redirect_output(file);
  } catch (const Error& error) {
    print_findings({error.finding()});
    throw Refusal{format("Failed to create log file {}\n\n", {printable(file)}), other_failure};
  }
}

// The format has no quoting, so a device's text must not hold its separators, nor be a formula.
std::string csv_cell(string_view text) {
  std::string cell = printable(text);
  for (char& c : cell) c = c == ',' || c == '"' ? '?' : c;
  if (!cell.empty() && contains("=+-@", cell.substr(0, 1))) cell[0] = '?';
  return cell;
}

std::string csv_rows(const Sample& sample, const QueryRequest& request, const CsvStyle& style) {
  std::string out;
  for (Strings row : sample.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const char* unit = query_column(request.rows, request.fields[i]).unit;
      row[i] = format(style.units && unit[0] && !starts_with(row[i], "[") ? "{} {}" : "{}",
                      {csv_cell(row[i]), unit});
    }
    out += join(row, ", ") + '\n';
  }
  return out;
}

int print_samples(const Common& common, const QueryArguments& arguments) {
  const QueryRequest request{arguments.kind == Kind::gpus ? Rows::gpus : Rows::compute_processes,
                             comma_list(arguments.fields), parse_ids(arguments.ids),
                             arguments.interval_ms};
  Query query(request, isolation_of(common));
  CsvStyle style = common.json ? CsvStyle() : parse_style(arguments.format);
  open_log(arguments.file);
  if (arguments.interval_ms) exit_on_interrupt("");
  Sample sample;
  Findings said;
  int status = 0;
  while (query.next(sample)) {
    const bool answered = sample.status == 0 || sample.incomplete;
    if (common.json)
      print(to_json(
          QueryResult{{sample.status == 0, sample.findings}, query_header(request), sample.rows}));
    if (answered && !common.json)
      print((std::exchange(style.header, false) ? join(query_header(request), ", ") + '\n' : "") +
            csv_rows(sample, request, style));
    Findings news;
    for (const Finding& finding : sample.findings) {
      if (!common.json && std::none_of(said.begin(), said.end(), [&](const Finding& earlier) {
            return earlier.code == finding.code;
          }))
        add(news, finding);
    }
    add_all(said, news);
    status = report_failure(sample.status, news, answered || common.json);
  }
  return status;
}

int listing_status(const SourceReport& report) {
  using State = SourceReport::State;
  return report.state == State::absent    ? nvml_status::library_not_found
         : report.state == State::failed  ? report.status
         : report.state == State::faulted ? nvml_status::unknown
         : !report.findings.empty()       ? nvml_status::gpu_is_lost
         : report.devices.empty()         ? nvml_status::not_found
                                          : 0;
}

int list_gpus(const Common& common, const QueryArguments& arguments) {
  if (common.json || arguments.interval_ms != 0)
    reject(Code::bad_input, "-L takes neither --json nor a loop.", "");
  if (arguments.ids)
    reject(Code::bad_input,
           "ERROR: Option -i is not valid for this command. Please run 'nvidia-smi -h' for help.",
           "");
  open_log(arguments.file);
  Worker worker(nvml_task, {}, isolation_of(common));
  const SourceReport report = collect_report(worker, "NVML");
  int instance = 0;
  for (const Device& device : report.devices) {
    const std::string uuid = printable(device.uuid);
    if (device.parent_uuid.empty()) {
      instance = 0;
      print(format("GPU {}: {} (UUID: {})\n",
                   {device.nvml_index.value_or(0), printable(device.name), uuid}));
      continue;
    }
    std::string profile = printable(after(device.name, "MIG "));
    profile.resize(std::max<std::size_t>(profile.size(), 11), ' ');
    print(format(
        instance < 10 ? "  MIG {} Device  {}: (UUID: {})\n" : "  MIG {} Device {}: (UUID: {})\n",
        {profile, instance, uuid}));
    ++instance;
  }
  return report_failure(listing_status(report), report.findings, !report.devices.empty());
}

int print_field_help(Kind kind) {
  if (kind == Kind::help_processes) {
    print(
        R"(Fields of --query-compute-apps:

"timestamp"
"gpu_name"
"gpu_bus_id"
"gpu_serial"
"gpu_uuid"
"pid"
"process_name" or "name"
"used_gpu_memory" or "used_memory"
)");
    return 0;
  }
  std::string out = "List of valid properties to query for the switch \"--query-gpu\":\n\n";
  for (const QueryField& field : gpu_fields()) {
    out += format(field.unit[0] ? "\"{}\"\n{}, in {}.\n\n" : "\"{}\"\n{}.\n\n",
                  {join(split(field.names, " "), "\" or \""), field.help, field.unit});
  }
  print(out);
  return 0;
}

}  // namespace

int bare_nvidia_smi_command(const Common& common) {
  Worker worker(nvml_task, {}, isolation_of(common));
  const SourceReport report = collect_report(worker, "NVML");
  const int status = listing_status(report);
  if (report.devices.empty()) return report_failure(status, report.findings, false);
  list_command(common);
  return nvidia_smi_status(status);
}

int query_command(const Common& common, const QueryArguments& arguments) {
  if (arguments.kind == Kind::help_gpus || arguments.kind == Kind::help_processes)
    return print_field_help(arguments.kind);
  try {
    return arguments.kind == Kind::list ? list_gpus(common, arguments)
                                        : print_samples(common, arguments);
  } catch (const Refusal& refusal) {
    print(refusal.text);
    return refusal.status;
  } catch (const Error& error) {
    if (!has_code(error.finding(), Code::bad_input)) throw;
    print(printable(error.what()) + "\n\n");
    return exit_bad_input;
  }
}

}  // namespace gpuprobe::cli
