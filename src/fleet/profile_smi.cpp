#include <algorithm>
#include <utility>

#include "fleet/names/name_facts.hpp"
#include "fleet/profile_forms.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr const char* error_mark = "ERR!";

// The value after one of the titles that releases of nvidia-smi have had for it.
std::string value_after(string_view line, std::initializer_list<string_view> titles) {
  for (const string_view title : titles) {
    const string_view value = until(trim(after(line, title)), " |");
    if (Version::parse(value)) return std::string(value);
  }
  return {};
}

}  // namespace

bool SmiTextReader::read_line(string_view line) {
  if (read_listed_gpu(line)) return true;
  if (starts_with(line, "|") && contains(line, "NVIDIA-SMI")) {
    finish();
    report_.begin_machine();
    driver_ = {value_after(line, {"Driver Version:", "KMD Version:"}),
               Version::parse(value_after(line, {"CUDA Version:", "CUDA UMD Version:"})),
               {}};
    lists_gpus_ = true;
    lists_slices_ = false;
    return true;
  }
  if (!starts_with(line, "|") && !starts_with(line, "+-") && !starts_with(line, "+=")) return false;
  if (contains(line, "Processes:") || contains(line, "MIG devices:")) {
    finish();
    lists_gpus_ = false;
    lists_slices_ = contains(line, "MIG devices:");
  }
  if (lists_slices_) read_slice_row(line);
  // A paste may have lost the first line, and the driver with it.
  lists_gpus_ |= contains(line, "Bus-Id");
  if (lists_gpus_ && starts_with(line, "|")) read_table_row(line);
  // Another table may have GPUs in it. One of processes has only their programs' names.
  return lists_gpus_ || !starts_with(line, "|") ||
         (report_.has_begun() && (contains_any(line, {"MiB", "N/A"}) || !mentions_gpu(line)));
}

void SmiTextReader::finish() {
  if (!gpu_) return;
  const Device gpu = *std::exchange(gpu_, std::nullopt);
  if (gpu.name != error_mark) report_.add_gpu(gpu, driver_, {}, gpu_place_);
  if (std::exchange(gpu_is_split_, false) && gpu.name != error_mark)
    report_.split_gpu(gpu.nvml_index);
  if (std::exchange(gpu_has_failed_, false) || gpu.name == error_mark)
    report_.add_failed_gpu(format("nvidia-smi shows ERR! for GPU {}", {gpu.nvml_index.value_or(0)}),
                           {});
}

// GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-5d5ba0d6-...)
bool SmiTextReader::read_listed_gpu(string_view line) {
  if (starts_with(line, "MIG ") && contains(line, "(UUID: ")) {
    const string_view profile = until(line.substr(4), " ");
    if (is_new_gpu_) report_.add_slice({}, profile, stated_memory(profile), line.data());
    return true;
  }
  const Number index =
      starts_with(line, "GPU ") ? parse_number(until(line.substr(4), ":")) : Number();
  if (!index || trim(after(line, ":")).empty()) return false;
  const string_view rest = after(line, ":");
  Device gpu;
  gpu.nvml_index = index;
  gpu.name = trim(rest.substr(0, rest.find("(UUID: ")));
  gpu.uuid = until(after(rest, "(UUID: "), ")");
  is_new_gpu_ = report_.add_gpu(gpu, {}, {}, line.data());
  return true;
}

// |   0  NVIDIA A10G          On  | 00000000:00:1E.0 Off |      0 |
// |  0%   31C  P8      11W / 300W |      0MiB / 23028MiB |     0% |
void SmiTextReader::read_table_row(string_view line) {
  const Strings columns = split(line, "|");
  if (gpu_ && columns == Strings{"Enabled"}) gpu_is_split_ = true;
  if (columns.size() < 2) return;
  if (gpu_ && contains(columns[1], "MiB")) gpu_->memory_total = parse_size(after(columns[1], "/"));
  const Strings words = split(columns[0], " ");
  // For the fan alone, it may be only the sensor.
  if (gpu_ && std::count(words.begin(), words.end(), error_mark) > 1 && !parse_number(words[0]))
    gpu_has_failed_ = true;
  if (words.size() < 3 || !parse_number(words[0]) ||
      !is_one_of(words.back(), {"On", "Off", "N/A", "TCC", "WDDM", "MCDM", error_mark}))
    return;
  finish();
  gpu_place_ = line.data();
  Device& gpu = gpu_.emplace();
  gpu.nvml_index = parse_number(words[0]);
  gpu.name = join({words.begin() + 1, words.end() - 1}, " ");
  gpu.pci_bus_id = normal_bus_id(until(columns[1], " "));
}

// |  0    2   0   0  |     26MiB / 40448MiB | 60      0 |  3   0    3    0    3 |
void SmiTextReader::read_slice_row(string_view line) {
  const Strings columns = split(line, "|");
  const Strings numbers = columns.size() < 2 ? Strings() : split(columns[0], " ");
  if (numbers.size() == 4 && parse_number(numbers[0]) && contains(columns[1], "MiB"))
    report_.add_slice(parse_number(numbers[0]), "", parse_size(after(columns[1], "/")),
                      line.data());
}

}  // namespace gpuprobe::fleet
