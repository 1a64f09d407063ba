#include "gpu/device.hpp"

#include <algorithm>

#include "base/finding.hpp"

namespace gpuprobe::gpu {
namespace {

// CUDA gives bare bytes. NVML writes "GPU-" or "MIG-" before them, and nothing on a Jetson.
string_view bare_uuid(string_view uuid) {
  return starts_with(uuid, "GPU-") || starts_with(uuid, "MIG-") ? uuid.substr(4) : uuid;
}

}  // namespace

void set_capability(Device& device, Capability capability) {
  const auto [major, minor] = capability;
  if (major < 1 || major > 99 || minor < 0 || minor > 9) return;
  device.compute_capability = {major, minor};
  device.arch = format("sm_{}{}", {major, minor});
}

bool is_nvidia(const Device& device) { return device.vendor == "nvidia"; }

int count_usable(const Devices& devices, string_view vendor) {
  int count = 0;
  for (const Device& device : devices) {
    if (device.usable && !device.software && (vendor.empty() || device.vendor == vendor)) ++count;
  }
  return count;
}

bool is_cuda_machine(const Machine& machine) {
  for (const Device& device : machine.devices) {
    // One that only DirectX lists has no CUDA driver, and may still run DirectML.
    if (is_nvidia(device) && (device.apis.empty() || !starts_with(device.apis[0], "dx")))
      return true;
  }
  for (const Finding& finding : machine.findings) {
    if (finding.severity == Severity::error &&
        (is_probe_fault(finding) || has_code(finding, Code::driver_mismatch)))
      return true;
  }
  return false;
}

bool driver_gave_no_answer(const Machine& machine) {
  return count_usable(machine.devices) == 0 &&
         std::any_of(machine.findings.begin(), machine.findings.end(), is_probe_fault);
}

bool runs_kernels(const Device& device) {
  return device.usable && !device.arch.empty() && (device.cuda_index || device.hip_index);
}

bool runs_directml(const Device& device) {
  return includes(device.apis, "directml") && !device.software;
}

std::string device_label(const Device& device) {
  const std::string kind =
      device.compute_capability ? device.compute_capability.str() : device.arch;
  return format(kind.empty() ? "{}" : "{} ({})",
                {device.name.empty() ? "unnamed GPU" : device.name.c_str(), kind});
}

std::string normal_bus_id(string_view text) {
  const Strings parts = split(text, ":.");
  if (parts.size() != 3 && parts.size() != 4) return {};
  std::uint64_t values[4] = {};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Number value = parse_number(parts[i], 16);
    if (!value) return {};
    values[i + 4 - parts.size()] = static_cast<std::uint64_t>(*value);
  }
  return bus_id_text(values[0], values[1], values[2], values[3]);
}

std::string bus_id_text(std::uint64_t domain, std::uint64_t bus, std::uint64_t device,
                        std::uint64_t function) {
  return format("{}:{}:{}.{}", {hex(domain, 4), hex(bus, 2), hex(device, 2), hex(function, 1)});
}

std::string uuid_text(const unsigned char* bytes) {
  std::string out;
  for (int i = 0; i < 16; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
    out += hex(bytes[i], 2);
  }
  return out;
}

std::string luid_text(const unsigned char* bytes) {
  std::uint64_t luid = 0;
  for (int i = 8; i-- > 0;) luid = luid << 8U | bytes[i];
  return luid ? hex(luid, 16) : std::string();
}

bool same_device(const Device& a, const Device& b) {
  if (!a.uuid.empty() && !b.uuid.empty()) {
    if (bare_uuid(a.uuid) == bare_uuid(b.uuid)) return true;
    // MIG instances share their GPU's address. Other vendors' APIs disagree about UUIDs.
    if (is_nvidia(a)) return false;
  }
  if (!a.luid.empty() && !b.luid.empty()) return a.luid == b.luid;
  return !a.pci_bus_id.empty() && a.pci_bus_id == b.pci_bus_id;
}

void absorb(Device& device, const Device& other) {
  for (const DeviceField& field : device_fields) {
    if (field.text && (device.*field.text).empty()) device.*field.text = other.*field.text;
    if (field.number && !(device.*field.number)) device.*field.number = other.*field.number;
    if (field.flag) device.*field.flag |= other.*field.flag;
  }
  if (!device.compute_capability) device.compute_capability = other.compute_capability;
  if (!other.parent_uuid.empty()) device.uuid = other.uuid;  // Only NVML knows that it is "MIG-".
  for (const std::string& api : other.apis) append_once(device.apis, api);
}

void join_devices(Devices& devices, const Devices& reported) {
  const std::size_t known = devices.size();
  for (const Device& other : reported) {
    bool joined = false;
    for (std::size_t i = 0; i < known; ++i) {
      if (!same_device(devices[i], other)) continue;
      absorb(devices[i], other);
      joined = true;
    }
    if (!joined) devices.push_back(other);
  }
}

}  // namespace gpuprobe::gpu
