#include "formats/profile.hpp"

#include "formats/encoding.hpp"
#include "formats/json.hpp"
#include "knowledge/gpu_lookup.hpp"
#include "model/device.hpp"
#include "model/finding.hpp"

namespace gpuprobe::detail {
namespace {

constexpr std::size_t max_labels = 16384;
constexpr const char* record_again =
    "Record it again with gpuprobe --json, or with nvidia-smi "
    "--query-gpu=name,compute_cap,memory.total,driver_version --format=csv";

// Takes a line with its newline off `text`. `srun -l` starts it with "  3: " and pdsh with "node3:
// ".
string_view take_labelled_line(string_view& text, string_view& label) {
  const std::size_t newline = text.find('\n');
  const string_view line = text.substr(0, newline == string_view::npos ? newline : newline + 1);
  text.remove_prefix(line.size());
  const char* start = line.data();
  const char* end = start + line.size();
  while (start != end && *start == ' ') ++start;
  const char* at = start;
  while (at != end && (is_alphanumeric(*at) || *at == '-' || *at == '.' || *at == '_')) ++at;
  const bool labelled =
      at != start && end - at >= 2 && at[0] == ':' && (at[1] == ' ' || at[1] == '\n');
  label = {start, labelled ? static_cast<std::size_t>(at - start) : 0};
  return labelled ? line.substr(static_cast<std::size_t>(at + 1 - line.data())) : line;
}

// Turns an offset in one label's lines back into a position in the file.
std::string position_in_file(string_view text, string_view wanted, std::size_t offset) {
  for (std::size_t number = 1;; ++number) {
    const char* line_start = text.data();
    string_view label;
    const string_view line = take_labelled_line(text, label);
    if (text.empty() || (label == wanted && offset < line.size())) {
      return format("{}:{}",
                    {number, static_cast<std::size_t>(line.data() - line_start) + offset + 1});
    }
    if (label == wanted) offset -= line.size();
  }
}

// Tasks' lines may interleave, so they are sorted by label first.
void sort_by_label(string_view text, string_view name, Strings& labels, Strings& texts) {
  for (std::size_t i = 0; !text.empty();) {
    string_view label;
    const string_view line = take_labelled_line(text, label);
    // Lines mostly keep their label or go on to the next, so the search starts at the last one.
    std::size_t tried = 0;
    for (; tried < labels.size() && labels[i] != label; ++tried) i = (i + 1) % labels.size();
    if (tried == labels.size()) {
      if (tried == max_labels)
        reject(Code::bad_profile, format("{} has more than {} task labels", {name, max_labels}),
               "Split it into several files.");
      i = tried;
      labels.emplace_back(label);
      texts.push_back("");
    }
    texts[i] += line;
  }
}

}  // namespace

int read_reports(string_view bytes, string_view name, MachineSink& sink) {
  if (bytes.size() > max_profile_size) {
    reject(Code::bad_profile, format("{} is larger than the limit of 16 MiB", {name}),
           "Check that it is a profile. Put a large fleet in a folder of files.");
  }
  const std::string text = plain_text(bytes);
  Strings labels;
  Strings texts;
  sort_by_label(text, name, labels, texts);
  int reports = 0;
  Strings failed_tasks;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    try {
      ReportTally tally;
      read_json_reports(texts[i], labels[i], sink, tally);
      reports += tally.reports;
      if (tally.failures > 0 || (tally.reports == 0 && parse_number(labels[i])))
        failed_tasks.push_back(labels[i]);
    } catch (const SyntaxError& error) {
      const auto offset = static_cast<std::size_t>(error.where - texts[i].data());
      reject(Code::bad_profile,
             format("{}:{}: {}", {name, position_in_file(text, labels[i], offset), error.cause}),
             record_again);
    }
  }
  // A task that failed or gave no report is a machine of which nothing is known.
  for (std::size_t i = 0; reports > 0 && i < failed_tasks.size(); ++i)
    sink.take({}, failed_tasks[i]);
  return reports;
}

std::string identify_by_name(Device& device) {
  const Targets found = lookup_gpu(device.name);
  if (found.size() != 1) {
    return format(found.empty()
                      ? "the GPU \"{}\" is not known by name, and no compute capability is given"
                      : "\"{}\" was sold with several chips, and no compute capability is given",
                  {device.name.substr(0, 200)});
  }
  const GpuArch& arch = found[0].arch;
  device.vendor = vendor_key(arch.vendor());
  if (arch.is_nvidia()) {
    set_capability(device, arch.capability());
  } else {
    device.arch = arch.gfx().name;
  }
  return {};
}

void add_reported_device(Machine& machine, const Device& device, const char* where) {
  if (machine.devices.size() == max_devices)
    throw SyntaxError{where,
                      format("the machine has more than the limit of {} devices", {max_devices})};
  machine.devices.push_back(device);
}

}  // namespace gpuprobe::detail
