#include "machine/pci.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/chips.hpp"

namespace gpuprobe::machine {
namespace {

constexpr int display_class = 0x03;
constexpr int accelerator_class = 0x12;  // AMD's Instinct cards.

Number read_pci_number(const std::string& folder, string_view file) {
  return parse_number(read_text(join_path(folder, file)), 16);
}

void identify_nvidia_chip(Device& device, const Number& id) {
  if (const PciRange* chip = id ? nvidia_chip(*id) : nullptr) {
    device.name = format("NVIDIA {}", {chip->chip});
    set_capability(device, sm(chip->capability));
  }
  const std::string information = read_text(
      system_path(format("/proc/driver/nvidia/gpus/{}/information", {device.pci_bus_id})));
  const string_view model = trim(until(after(information, "Model:"), "\n"));
  if (!model.empty() && model != "Unknown") device.name = model;
}

// A sandbox may hide the bus, and still show what the kernel's driver has found.
void add_cards_of_the_driver(Devices& devices, const std::string& bus) {
  for (const std::string& address : list_directory(system_path("/proc/driver/nvidia/gpus"))) {
    Device device;
    device.pci_bus_id = normal_bus_id(address);
    if (device.pci_bus_id.empty() || devices.size() == max_devices ||
        std::any_of(devices.begin(), devices.end(), [&device](const Device& known) {
          return known.pci_bus_id == device.pci_bus_id;
        }))
      continue;
    device.vendor = "nvidia";
    device.name = "NVIDIA GPU";
    device.pci_device_id = read_pci_number(join_path(bus, address), "device");
    device.kernel_driver = "nvidia";
    device.apis.push_back("pci");
    identify_nvidia_chip(device, device.pci_device_id);
    devices.push_back(device);
  }
}

}  // namespace

std::string set_vendor(Device& device, std::int64_t vendor_id) {
  device.pci_vendor_id = vendor_id;
  for (const PciVendor& vendor : pci_vendors) {
    if (vendor.id != vendor_id) continue;
    device.vendor = vendor.key;
    return vendor.name;
  }
  device.vendor = "other";
  return format("Vendor {}", {hex(static_cast<std::uint64_t>(vendor_id), 4)});
}

bool is_display_only(const Device& device) {
  for (const PciVendor& vendor : pci_vendors) {
    if (device.pci_vendor_id == Number(vendor.id)) return vendor.display_only && !device.usable;
  }
  return false;
}

Devices read_pci_bus() {
  Devices devices;
  const std::string bus = system_path("/sys/bus/pci/devices");
  for (const std::string& address : list_directory(bus)) {
    const std::string folder = join_path(bus, address);
    const std::int64_t kind = read_pci_number(folder, "class").value_or(0) >> 16;
    if (kind != display_class && kind != accelerator_class) continue;
    const Number vendor = read_pci_number(folder, "vendor");
    const Number id = read_pci_number(folder, "device");
    if (!vendor || !id || (kind == accelerator_class && *vendor != amd_vendor_id)) continue;
    Device device;
    device.name = format("{} device {}",
                         {set_vendor(device, *vendor), hex(static_cast<std::uint64_t>(*id), 4)});
    device.pci_device_id = id;
    device.pci_bus_id = normal_bus_id(address);
    device.kernel_driver = file_name(link_target(join_path(folder, "driver")));
    device.apis.push_back("pci");
    if (is_nvidia(device)) identify_nvidia_chip(device, id);
    devices.push_back(device);
    if (devices.size() == max_devices) break;
  }
  add_cards_of_the_driver(devices, bus);
  return devices;
}

}  // namespace gpuprobe::machine
