#include "gpu/gpu.hpp"

#include <algorithm>
#include "base/os/environment.hpp"
#include "gpu/device.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {

std::string gpu_label(const Gpu& gpu) {
  if (gpu.arch == GpuArch()) return "the GPU";
  const std::string kind = gpu.arch.text();
  std::string label = !gpu.name.empty()      ? format("{} ({})", {gpu.name, kind})
                      : gpu.arch.is_nvidia() ? format("compute capability {}", {kind})
                                             : kind;
  if (gpu.machine.empty() || gpu.machine == this_machine) return label;
  return format(gpu.others ? "{} on {} and {} more" : "{} on {}", {label, gpu.machine, gpu.others});
}

std::string gpu_labels(const Gpus& gpus) {
  Strings labels;
  for (const Gpu& gpu : gpus) append_once(labels, gpu_label(gpu));
  return list_text(labels, 5);
}

std::string processor_sold_with(string_view gpu_name) {
  for (const std::string& word : split(lower(gpu_name), " -_()")) {
    if (is_one_of(word, {"jetson", "tegra", "xavier", "orin", "thor", "gh200", "gb200", "gb300",
                         "gb10", "spark"}))
      return "aarch64";
  }
  return {};
}

Gpu make_gpu(const Device& device, const Driver& driver, string_view machine) {
  Gpu gpu;
  gpu.name = device.name;
  gpu.machine = machine;
  if (machine == this_machine) gpu.processor = host_processor;
  gpu.memory = device.memory_total;
  gpu.shared_memory_optin = device.shared_memory_per_block_optin;
  gpu.warp_size = device.warp_size;
  if (is_nvidia(device)) {
    gpu.arch = capability_of(device.compute_capability).value();
    gpu.driver = driver;
    if (!includes(device.apis, "cuda")) gpu.gross_memory = gpu.memory;
    gpu.pci_device_id = device.pci_device_id;
  } else {
    gpu.arch = Gfx{device.effective_arch.empty() ? device.arch : device.effective_arch};
  }
  return gpu;
}

Gpus machine_gpus(const Machine& machine, Vendor vendor, string_view name) {
  enum class Standing { not_counted, hidden, unusable, usable };
  const auto standing = [vendor](const Device& device) {
    if (device.vendor != vendor_key(vendor) || device.arch.empty()) return Standing::not_counted;
    return device.usable ? Standing::usable : device.hidden ? Standing::hidden : Standing::unusable;
  };
  Standing best = Standing::hidden;
  for (const Device& device : machine.devices) best = std::max(best, standing(device));

  Gpus gpus;
  for (const Device& device : machine.devices) {
    if (standing(device) != best) continue;
    Gpu gpu = make_gpu(device, machine.driver, name);
    if (gpu.processor.empty()) gpu.processor = machine.cpu.architecture;
    if (gpu.processor.empty()) gpu.processor = processor_sold_with(gpu.name);
    if (!gpus.empty() && gpus.back().name == gpu.name && gpus.back().memory == gpu.memory &&
        treated_alike(gpus.back(), gpu)) {
      ++gpus.back().count;
    } else {
      gpus.push_back(gpu);
    }
  }
  return gpus;
}

bool treated_alike(const Gpu& a, const Gpu& b) {
  const auto drivers_limits = [](const Gpu& gpu) {
    return std::pair(
        driver_is_too_old(gpu.driver, gpu.driver.cuda),
        gpu.arch.is_nvidia() && driver_has_dropped(gpu.driver.version, gpu.arch.capability()));
  };
  return a.arch == b.arch && a.driver.cuda == b.driver.cuda && a.processor == b.processor &&
         a.machine.empty() == b.machine.empty() &&
         (a.driver.version == b.driver.version || drivers_limits(a) == drivers_limits(b));
}

}  // namespace gpuprobe::gpu
