#include "machine/kfd.hpp"

#include <algorithm>
#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::machine {
namespace {

std::string kfd_nodes() {
  std::string nodes = system_path("/sys/class/kfd/kfd/topology/nodes");
  return exists(nodes) ? nodes : system_path("/sys/devices/virtual/kfd/kfd/topology/nodes");
}

// A properties file has lines of "key decimal".
string_view kfd_text(string_view properties, string_view key) {
  return until(after(properties, format("\n{} ", {key})), "\n");
}

std::int64_t kfd_number(string_view properties, string_view key) {
  return parse_number(kfd_text(properties, key)).value_or(0);
}

Number known_if_positive(std::int64_t value) { return value > 0 ? Number(value) : Number(); }

std::string read_kfd_properties(const std::string& folder) {
  return format("\n{}", {read_text(join_path(folder, "properties"))});
}

std::string padded_hex(std::int64_t value, int width) {
  return hex(static_cast<std::uint64_t>(value), width);
}

std::string gfx_name(const Version& isa) {
  return format("gfx{}{}{}", {isa.major, padded_hex(isa.minor, 1), padded_hex(isa.patch, 1)});
}

std::string kfd_uuid(string_view decimal) {
  std::uint64_t id = 0;  // It uses all 64 bits, so it is no Number.
  for (const char digit : decimal) id = id * 10 + static_cast<unsigned char>(digit - '0');
  return id ? format("GPU-{}", {hex(id, 16)}) : std::string();
}

void read_amdgpu_files(Device& device, std::int64_t render_minor) {
  std::string folder = system_path(format("/sys/class/drm/renderD{}/device", {render_minor}));
  if (!exists(folder)) folder = system_path(format("/sys/bus/pci/devices/{}", {device.pci_bus_id}));
  const auto number = [&folder](const char* file) {
    return parse_number(read_text(join_path(folder, file)));
  };
  device.name = read_text(join_path(folder, "product_name"));
  device.utilization = number("gpu_busy_percent");
  device.memory_used = number("mem_info_vram_used");
  if (const Number total = number("mem_info_vram_total"); total && !device.memory_total)
    device.memory_total = total;
  if (device.memory_total && device.memory_used && *device.memory_used <= *device.memory_total) {
    device.memory_free = *device.memory_total - *device.memory_used;
  }
  Strings sensors;
  add_matches(sensors, folder, "hwmon/hwmon*/temp1_input");
  if (!sensors.empty())
    device.temperature = known_if_positive(parse_number(read_text(sensors[0])).value_or(0) / 1000);
}

void apply_gfx_override(Device& device, string_view node, Findings& findings) {
  std::string name = format("HSA_OVERRIDE_GFX_VERSION_{}", {node});
  if (variable(name).empty()) name = "HSA_OVERRIDE_GFX_VERSION";
  const std::string value = variable(name);
  const Version isa = Version::parse(value);
  if (isa.patch >= 0 && isa.major > 0 && isa.major < 100 && isa.minor < 16 && isa.patch < 16) {
    device.effective_arch = gfx_name(isa);
  } else if (!value.empty()) {
    device.usable = false;
    add(findings, Code::bad_input,
        format("{} is \"{}\", which stops ROCm: it needs three decimal numbers", {name, value}),
        "Unset it, or write it as 10.3.0 (gfx1030) or 9.0.10 (gfx90a).");
  }
}

bool can_open_node(const std::string& node, Findings& findings) {
  const Access access = try_device(system_path(node));
  if (access == Access::denied) {
    add(findings, Code::permission_denied, format("this process may not open {}", {node}),
        "Join the render and video groups (sudo usermod -aG render,video $USER) and log in again. "
        "In a container, add --group-add.");
  } else if (access != Access::granted) {
    add(findings, Code::no_driver,
        format("an AMD GPU is present, but {} is missing or does not open", {node}),
        "Start a container with --device /dev/kfd --device /dev/dri. Otherwise reload amdgpu or "
        "reboot.");
  }
  return access == Access::granted;
}

Device describe_kfd_node(const std::string& folder, string_view properties, Findings& findings) {
  Device device;
  device.vendor = "amd";
  device.kernel_driver = "amdgpu";
  device.apis.push_back("kfd");
  const auto isa = static_cast<int>(kfd_number(properties, "gfx_target_version") % 1000000);
  if (isa >= 10000 && isa / 100 % 100 < 16 && isa % 100 < 16)
    device.arch = gfx_name({isa / 10000, isa / 100 % 100, isa % 100});
  device.uuid = kfd_uuid(kfd_text(properties, "unique_id"));
  device.pci_vendor_id = known_if_positive(kfd_number(properties, "vendor_id"));
  device.pci_device_id = known_if_positive(kfd_number(properties, "device_id"));
  if (const auto place = static_cast<std::uint64_t>(kfd_number(properties, "location_id"))) {
    device.pci_bus_id = bus_id_text(static_cast<std::uint64_t>(kfd_number(properties, "domain")),
                                    place / 256, place % 256 / 8, place % 8);
  }
  device.warp_size = known_if_positive(kfd_number(properties, "wave_front_size"));
  if (const std::int64_t per_unit = kfd_number(properties, "simd_per_cu"))
    device.multiprocessors = kfd_number(properties, "simd_count") / per_unit;
  device.shared_memory_per_block =
      known_if_positive(kfd_number(properties, "lds_size_in_kb") % 65536 * 1024);
  device.memory_total = known_if_positive(
      kfd_number(read_kfd_properties(join_path(folder, "mem_banks/0")), "size_in_bytes"));
  // Recent kernels no longer show an APU's processor cores on its GPU's node.
  device.integrated = kfd_number(properties, "cpu_cores_count") > 0 ||
                      includes(split("gfx902 gfx909 gfx90c gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 "
                                     "gfx1150 gfx1151 gfx1152 gfx1153",
                                     " "),
                               device.arch);
  const std::int64_t render_minor = kfd_number(properties, "drm_render_minor");
  read_amdgpu_files(device, render_minor);
  if (device.name.empty())
    device.name = format("AMD {}", {device.arch.empty() ? "GPU" : device.arch.c_str()});
  device.usable = can_open_node("/dev/kfd", findings) &&
                  can_open_node(format("/dev/dri/renderD{}", {render_minor}), findings);
  apply_gfx_override(device, file_name(folder), findings);
  return device;
}

}  // namespace

bool kfd_withholds_nodes() {
  Strings files;
  add_matches(files, kfd_nodes(), "*/properties");
  return std::any_of(files.begin(), files.end(),
                     [](const std::string& file) { return read_text(file).empty(); });
}

DeviceReport read_kfd(Strings* gpu_ids) {
  const std::string nodes = kfd_nodes();
  const Strings names = list_directory(nodes);
  Devices devices;
  Findings found;
  for (std::size_t digits = 1; digits <= 4; ++digits) {  // Node 10 comes after node 9.
    for (const std::string& name : names) {
      if (name.size() != digits || devices.size() == max_devices) continue;
      const std::string folder = join_path(nodes, name);
      const std::string properties = read_kfd_properties(folder);
      if (kfd_number(properties, "simd_count") == 0) continue;
      devices.push_back(describe_kfd_node(folder, properties, found));
      if (gpu_ids) (*gpu_ids).push_back(read_text(join_path(folder, "gpu_id")));
    }
  }
  return {devices, found};
}

AmdMasks read_amd_masks() {
  AmdMasks masks;
  masks.rocr = find_variable("ROCR_VISIBLE_DEVICES");
  masks.hip_variable =
      variable("HIP_VISIBLE_DEVICES").empty() ? "CUDA_VISIBLE_DEVICES" : "HIP_VISIBLE_DEVICES";
  if (!variable(masks.hip_variable).empty()) masks.hip = variable(masks.hip_variable);
  return masks;
}

}  // namespace gpuprobe::machine
