#include "build/rules/same_machine.hpp"

#include <algorithm>
#include <cstdlib>

namespace gpuprobe::build {
namespace {

bool is_plain_answer(const SourceReport& report) {
  const auto whole_gpu = [](const Device& device) {
    return !device.uuid.empty() && device.parent_uuid.empty() && !device.integrated;
  };
  return report.state == SourceReport::State::answered && !report.incomplete &&
         !report.restricted && report.findings.empty() && !report.devices.empty() &&
         std::all_of(report.devices.begin(), report.devices.end(), whole_gpu);
}

// CUDA's total leaves out what the driver reserves. Turning ECC on takes more than this leeway.
bool same_memory(const Device& now, const Device& earlier) {
  if (!now.memory_total || !earlier.memory_total) return false;
  if (earlier.nvml_index) return now.memory_total == earlier.memory_total;
  const std::int64_t unreserved = now.memory_free.value_or(0) + now.memory_used.value_or(0);
  return std::abs(unreserved - *earlier.memory_total) <= unreserved / 50;
}

bool same_gpu(const Device& now, const Device& earlier) {
  return now.uuid == earlier.uuid && now.name == earlier.name &&
         now.pci_bus_id == earlier.pci_bus_id &&
         now.compute_capability == earlier.compute_capability &&
         now.exclusive == earlier.exclusive && same_memory(now, earlier);
}

}  // namespace

bool can_be_confirmed_later(const GpuReports& reports) {
  const Evidence& evidence = reports.evidence;
  const Devices& gpus = reports.cuda.devices;
  return !evidence.wsl && !evidence.jetson && !evidence.mps && is_plain_answer(reports.cuda) &&
         count_usable(gpus) == static_cast<int>(gpus.size());
}

bool shows_same_gpus(const SourceReport& nvml, const SourceReport& earlier) {
  return is_plain_answer(nvml) && nvml.driver.cuda == earlier.driver.cuda &&
         (earlier.driver.version.empty() || nvml.driver.version == earlier.driver.version) &&
         nvml.devices.size() == earlier.devices.size() &&
         std::all_of(nvml.devices.begin(), nvml.devices.end(), [&earlier](const Device& now) {
           return std::any_of(earlier.devices.begin(), earlier.devices.end(),
                              [&now](const Device& gpu) { return same_gpu(now, gpu); });
         });
}

}  // namespace gpuprobe::build
