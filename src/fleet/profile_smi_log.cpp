// What `nvidia-smi -q` prints, and the same as XML. Both are entries under headings.
#include <algorithm>
#include <utility>

#include "fleet/names/gpu_lookup.hpp"
#include "fleet/profile_forms.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

struct ListedGpu {
  Device device;
  std::string pci_id;
  bool is_split = false;
  std::vector<Number> slices;  ///< Their memory.
  std::string failure;
  const char* place = nullptr;
};

class LogReader {
 public:
  explicit LogReader(ReportBuilder& report) : report_(report) {}

  void begin_gpu(string_view address, const char* where) {
    finish_gpu();
    gpu_.emplace().device.pci_bus_id = normal_bus_id(address);
    gpu_->place = where;
  }

  // Names are as in the XML: "fb_memory_usage".
  void take_heading(const std::string& name) {
    heading_ = name;
    if (gpu_ && name == "mig_device") gpu_->slices.emplace_back();
  }

  void take_entry(const std::string& key, string_view value, const char* where) {
    if (key == "product_name" && (!gpu_ || !gpu_->device.name.empty())) begin_gpu("", where);
    if (gpu_) {
      take_entry_of_gpu(*gpu_, key, value);
    } else if (const Version version = first_version(value);
               is_one_of(key, {"driver_version", "kmd_version"})) {
      if (version) driver_.version = until(value, " ");
    } else if (is_one_of(key, {"cuda_version", "cuda_umd_version"})) {
      if (version) driver_.cuda = version;
    } else if (key == "attached_gpus") {
      attached_ = parse_number(value).value_or(0);
      attached_place_ = where;
    }
  }

  void finish() {
    finish_gpu();
    if (listed_ < attached_)
      report_.note_gap(attached_place_, format("the machine has {}, of which the text lists {}",
                                               {counted(attached_, "GPU"), listed_}));
  }

 private:
  void take_entry_of_gpu(ListedGpu& gpu, const std::string& key, string_view value) const {
    if (is_one_of(value, {"GPU is lost", "GPU requires reset"}) ||
        (key == "product_name" && value == "Unknown Error")) {
      gpu.failure = value;
    } else if (key == "product_name") {
      gpu.device.name = value;
    } else if (is_one_of(key, {"uuid", "gpu_uuid"}) && gpu.device.uuid.empty() &&
               starts_with(value, "GPU-")) {
      gpu.device.uuid = value;
    } else if (is_one_of(key, {"device_id", "pci_device_id"})) {
      gpu.pci_id = starts_with(value, "0x") ? value : format("0x{}", {value});
    } else if (heading_ == "mig_mode" && starts_with(key, "current")) {
      gpu.is_split = value == "Enabled";
    } else if (key == "total" && ends_with(heading_, "fb_memory_usage")) {
      const bool is_of_slice = !gpu.slices.empty() && !gpu.slices.back();
      (is_of_slice ? gpu.slices.back() : gpu.device.memory_total) = parse_size(value);
    }
  }

  void finish_gpu() {
    if (!gpu_) return;
    ListedGpu gpu = *std::exchange(gpu_, std::nullopt);
    ++listed_;
    // An early driver calls a new card "Graphics Device", and some names were sold with two chips.
    const Targets by_id = lookup_gpu(gpu.pci_id);
    if (!identify_by_name(gpu.device).empty() && by_id.size() == 1 && by_id[0].arch.is_nvidia()) {
      set_capability(gpu.device, by_id[0].arch.capability());
      if (gpu.device.name.empty()) gpu.device.name = by_id[0].name;
    }
    if (gpu.device.name.empty() && gpu.failure.empty())
      throw SyntaxError{gpu.place, "this GPU has no Product Name. Run nvidia-smi -q without -d"};
    if (!gpu.device.name.empty() && report_.add_gpu(gpu.device, driver_, {}, gpu.place)) {
      if (gpu.is_split) report_.split_gpu({});
      for (const Number& memory : gpu.slices) {
        if (memory) report_.add_slice({}, "", memory, gpu.place);
      }
    }
    if (!gpu.failure.empty())
      report_.add_failed_gpu(format("nvidia-smi says: {}", {gpu.failure}), {});
  }

  ReportBuilder& report_;
  Driver driver_;
  std::string heading_;
  std::optional<ListedGpu> gpu_;
  std::int64_t listed_ = 0;
  std::int64_t attached_ = 0;
  const char* attached_place_ = nullptr;
};

std::string name_as_in_xml(string_view title) { return join(split(lower(title), " "), "_"); }

bool is_heading_of_gpu(string_view line) {
  return starts_with(line, "GPU 0000") && contains(line, ":") && !contains(line.substr(4), " ");
}

// "Product Name    : NVIDIA L4".
std::size_t colon_of_entry(string_view line) {
  const std::size_t colon = line.find(" :");
  return colon != string_view::npos && (colon + 2 == line.size() || line[colon + 2] == ' ')
             ? colon
             : string_view::npos;
}

// A paste may have lost the indentation that would show it.
bool is_heading(string_view line) {
  constexpr std::size_t longest = 60;
  return line.size() < longest && is_alphanumeric(line[0]) &&
         upper(line.substr(0, 1))[0] == line[0] &&
         line.find_first_of(",:=|;\t") == string_view::npos && !mentions_gpu(line) &&
         !is_failure_line(line) && !contains_any(line, {"GRES", "NODELIST"});
}

bool read_text_log(string_view& text, ReportBuilder& report) {
  const string_view first = trim(until(text, "\n"));
  const bool has_title = contains(first, "NVSMI LOG");
  const bool starts_within = colon_of_entry(first) != string_view::npos &&
                             is_one_of(trim(until(first, ":")), {"Timestamp", "Driver Version",
                                                                 "Attached GPUs", "Product Name"});
  if (!has_title && !starts_within && !is_heading_of_gpu(first)) return false;
  if (has_title) {
    report.begin_machine();
    text = after(text, "\n");
  }
  LogReader log(report);
  for (; !text.empty(); text = after(text, "\n")) {
    const string_view line = trim(until(text, "\n"));
    if (line.empty()) continue;
    if (is_heading_of_gpu(line)) {
      log.begin_gpu(line.substr(4), line.data());
    } else if (const std::size_t colon = colon_of_entry(line); colon != string_view::npos) {
      log.take_entry(name_as_in_xml(line.substr(0, colon)), trim(line.substr(colon + 2)),
                     line.data());
    } else if (is_heading(line) || (starts_with(text, "    ") && !mentions_gpu(line))) {
      log.take_heading(name_as_in_xml(line));
    } else {
      break;
    }
  }
  log.finish();
  return true;
}

bool read_xml_log(string_view& text, ReportBuilder& report) {
  constexpr string_view end_tag = "</nvidia_smi_log>";
  if (!starts_with(text, "<") || !contains(text.substr(0, 300), "nvidia_smi_log")) return false;
  const std::size_t end = text.find(end_tag);
  if (end == string_view::npos)
    throw SyntaxError{text.data(), "this XML of nvidia-smi's is cut short"};
  report.begin_machine();
  LogReader log(report);
  for (string_view rest = after(text.substr(0, end), "<"); !rest.empty(); rest = after(rest, "<")) {
    const std::string tag(until(rest, "> "));
    const string_view value = trim(until(after(rest, ">"), "<"));
    if (tag == "gpu") {
      log.begin_gpu(until(after(until(rest, ">"), "\""), "\""), rest.data());
    } else if (!starts_with(tag, "/")) {
      value.empty() ? log.take_heading(tag) : log.take_entry(tag, value, rest.data());
    }
  }
  log.finish();
  text.remove_prefix(end + end_tag.size());
  return true;
}

}  // namespace

bool read_smi_log(string_view& text, ReportBuilder& report) {
  return read_xml_log(text, report) || read_text_log(text, report);
}

}  // namespace gpuprobe::fleet
