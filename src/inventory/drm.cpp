#include "inventory/drm.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "machine/kfd.hpp"
#include "machine/pci.hpp"

namespace gpuprobe::inventory {
namespace {

struct SocDriver {
  const char* drivers;
  int vendor_id;
  const char* product;
};

constexpr SocDriver soc_drivers[] = {
    {"msm msm_dpu msm_mdp adreno", 0x17cb, "Adreno"},
    {"panfrost panthor lima", 0x13b5, "Mali"},
    {"v3d", 0x14e4, "VideoCore"},
    {"asahi", 0x106b, "GPU"},
    {"powervr", 0x1010, "PowerVR"},
};

struct ComputeDriver {
  const char* vendor;
  const char* manifests;  ///< Words in the names of its OpenCL and Vulkan drivers' manifests.
  const char* advice;
};

constexpr ComputeDriver compute_drivers[] = {
    {"intel", "intel rusticl",
     "Install Intel's compute runtime (intel-opencl-icd) or Mesa's Vulkan drivers."},
    {"qualcomm", "adreno freedreno rusticl",
     "Install Mesa's Vulkan drivers, or the vendor's OpenCL."},
    {"arm", "mali panfrost rusticl", "Install Mesa's Vulkan or OpenCL drivers, or Arm's."},
};

bool has_manifest(const ComputeDriver& driver) {
  for (const char* folder :
       {"/etc/OpenCL/vendors", "/etc/vulkan/icd.d", "/usr/share/vulkan/icd.d"}) {
    const std::string names = lower(join(list_directory(system_path(folder)), " "));
    for (const std::string& word : split(driver.manifests, " ")) {
      if (contains(names, word)) return true;
    }
  }
  return false;
}

std::string pci_id_text(const Number& id) {
  return hex(static_cast<std::uint64_t>(id.value_or(0)), 4);
}

// A vendor's line starts with its id, and its devices' lines with a tab and theirs.
string_view name_in_pci_ids(string_view table, const Device& device) {
  const std::string wanted = format("\t{}  ", {pci_id_text(device.pci_device_id)});
  string_view rest =
      after(after(table, format("\n{}  ", {pci_id_text(device.pci_vendor_id)})), "\n");
  for (; starts_with(rest, "\t") || starts_with(rest, "#"); rest = after(rest, "\n")) {
    if (starts_with(rest, wanted)) return until(rest.substr(wanted.size()), "\n");
  }
  return {};
}

}  // namespace

Devices read_drm() {
  Devices devices;
  Strings nodes;
  add_matches(nodes, system_path("/sys/class/drm"), "renderD*/device");
  for (const std::string& folder : nodes) {
    Device device;
    device.apis.push_back("drm");
    device.kernel_driver = file_name(link_target(join_path(folder, "driver")));
    device.pci_bus_id = normal_bus_id(file_name(real_path(folder)));
    const Number vendor = parse_number(read_text(join_path(folder, "vendor")), 16);
    if (vendor && !device.pci_bus_id.empty())
      device.name = format("{} GPU", {set_vendor(device, *vendor)});
    for (const SocDriver& known : soc_drivers) {
      if (!includes(split(known.drivers, " "), device.kernel_driver)) continue;
      device.name = format("{} {}", {set_vendor(device, known.vendor_id), known.product});
      device.pci_vendor_id.reset();
      device.integrated = true;
    }
    if (!device.vendor.empty() && devices.size() < max_devices) devices.push_back(device);
  }
  return devices;
}

void name_from_pci_ids(Devices& devices) {
  std::string table;
  for (Device& device : devices) {
    const std::string number = format(" device {}", {pci_id_text(device.pci_device_id)});
    const bool by_arch = device.vendor == "amd" && device.name == "AMD " + device.arch;
    if (!device.pci_device_id || !(ends_with(device.name, number) || by_arch)) continue;
    for (const char* path : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids"}) {
      if (table.empty() && !read_file(system_path(path), std::size_t{8} << 20U, table))
        table.clear();
    }
    const string_view name = name_in_pci_ids(table, device);
    Device vendor;
    if (!name.empty())
      device.name = format("{} {}", {set_vendor(vendor, device.pci_vendor_id.value_or(0)), name});
  }
}

void check_compute_drivers(const Devices& devices, Findings& findings) {
  for (const Device& device : devices) {
    if (device.usable || !(includes(device.apis, "pci") || includes(device.apis, "drm"))) continue;
    const auto report = [&](const char* problem, const char* fix) {
      add(findings, Severity::warning, Code::no_driver,
          format("{} is present, but {}", {device_label(device), problem}), fix);
    };
    if (device.vendor == "amd" && !includes(device.apis, "kfd")) {
      const bool is_bound = device.kernel_driver == "amdgpu";
      if (is_bound && kfd_withholds_nodes()) {
        add(findings, Severity::note, Code::devices_hidden,
            format("a control group keeps {} from this job or container", {device_label(device)}),
            "Ask the scheduler for more GPUs, or start the container with their devices.");
        continue;
      }
      report("the kernel's compute interface for it (KFD) does not list it",
             is_bound
                 ? "The card is too old for ROCm, or needs a newer kernel or AMD's amdgpu-dkms."
                 : "Load amdgpu (sudo modprobe amdgpu). A card that is newer than the kernel needs "
                   "a newer one, or AMD's amdgpu-dkms.");
    }
    for (const ComputeDriver& driver : compute_drivers) {
      if (device.vendor != driver.vendor) continue;
      if (device.kernel_driver.empty()) {
        report("no kernel driver is bound to it",
               "Use a Linux kernel that supports it, with its firmware installed.");
      } else if (!has_manifest(driver)) {
        report("no OpenCL or Vulkan driver for it is installed", driver.advice);
      }
    }
  }
}

}  // namespace gpuprobe::inventory
