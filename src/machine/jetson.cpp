#include "machine/jetson.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/chips.hpp"

namespace gpuprobe::machine {
namespace {

std::string read_device_tree(const char* property) {
  const std::string text = read_text(system_path(format("/proc/device-tree/{}", {property})));
  return text.empty()
             ? read_text(system_path(format("/sys/firmware/devicetree/base/{}", {property})))
             : text;
}

const TegraChip* find_tegra_chip() {
  const std::string compatible = read_device_tree("compatible");
  const bool tegra_soc = read_text(system_path("/sys/devices/soc0/family")) == "Tegra";
  const std::int64_t soc_id =
      tegra_soc ? parse_number(read_text(system_path("/sys/devices/soc0/soc_id"))).value_or(0) : 0;
  for (const TegraChip& chip : tegra_chips) {
    if (contains(compatible, chip.compatible) || chip.soc_id == soc_id) return &chip;
  }
  // Containers often see only this file: "# R36 (release), REVISION: 4.4, ...".
  const int release = first_version(read_text(system_path("/etc/nv_tegra_release"))).major;
  for (const TegraChip& chip : tegra_chips) {
    if (release > 0 && chip.only_release == release) return &chip;
  }
  return nullptr;
}

}  // namespace

std::optional<Device> read_jetson() {
  const TegraChip* chip = find_tegra_chip();
  if (!chip) return {};
  Device device;
  const std::string model = read_device_tree("model");
  device.vendor = "nvidia";
  device.name = model.empty() ? chip->name : model.c_str();  // Without the closing NUL.
  device.integrated = true;
  set_capability(device, sm(chip->capability));
  device.apis.push_back("jetson");
  return device;
}

}  // namespace gpuprobe::machine
