#include "machine/evidence.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::machine {
namespace {

bool in_container() {
  const std::string groups = read_text(system_path("/proc/1/cgroup"));
  return exists(system_path("/.dockerenv")) || exists(system_path("/run/.containerenv")) ||
         exists(system_path("/.singularity.d")) || !variable("KUBERNETES_SERVICE_HOST").empty() ||
         contains(groups, "docker") || contains(groups, "kubepods");
}

std::string variable_leading_to(const std::string& library) {
  if (library.empty()) return {};
  for (const char* name : {"LD_PRELOAD", "LD_LIBRARY_PATH"}) {
    for (const std::string& entry : split(variable(name), ":;")) {
      const std::string real = real_path(entry);
      if (real == real_path(parent_path(library)) || real == real_path(library)) return name;
    }
  }
  return {};
}

// Where Kubernetes' drivers, NixOS, WSL, Apptainer and some distributions put the driver's
// libraries.
std::string folder_with_driver() {
  for (const char* pattern :
       {"usr/local/nvidia/lib*", "run/nvidia/driver/usr/lib64", "run/nvidia/driver/usr/lib/*",
        "home/kubernetes/bin/nvidia/lib64", "var/lib/nvidia/lib64", "run/opengl-driver/lib",
        "usr/lib/wsl/lib", ".singularity.d/libs", "usr/lib64/nvidia", "usr/lib/*/nvidia/current",
        "usr/lib/*/nvidia", "usr/lib/*/tegra"}) {
    Strings found;
    add_matches(found, system_path("/"), format("{}/libcuda.so.1", {pattern}));
    if (!found.empty()) return parent_path(found[0]).substr(system_path("").size());
  }
  return {};
}

void try_nvidia_nodes(Evidence& evidence) {
  const std::string folder = system_path("/dev");
  for (const std::string& name : list_directory(folder)) {
    if (!starts_with(name, "nvidia")) continue;
    if (name != "nvidiactl" && name != "nvidia-uvm" && !parse_number(after(name, "nvidia")))
      continue;
    if (evidence.denied_node.empty() && try_device(join_path(folder, name)) == Access::denied) {
      evidence.denied_node = join_path("/dev", name);
    }
  }
  const Access uvm = try_device(system_path("/dev/nvidia-uvm"));
  if (uvm == Access::missing) evidence.uvm = Evidence::Node::missing;
  if (uvm == Access::broken) evidence.uvm = Evidence::Node::broken;
}

void try_jetson_nodes(Evidence& evidence) {
  for (const char* node : {"/dev/nvmap", "/dev/nvhost-ctrl-gpu", "/dev/nvgpu/igpu0/ctrl",
                           "/dev/nvidiactl", "/dev/dri/renderD128"}) {
    if (evidence.denied_node.empty() && try_device(system_path(node)) == Access::denied)
      evidence.denied_node = node;
  }
  evidence.lacks_jetson_nodes = !exists(system_path("/dev/nvmap"));
}

}  // namespace

Evidence gather_evidence(const SourceReport& cuda) {
  Evidence evidence;
  // "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.105.08  Release Build ..."
  const std::string module = read_text(system_path("/proc/driver/nvidia/version"));
  for (const std::string& word : split(until(module, "\n"), " \t")) {
    if (evidence.kernel_module.empty() && Version::parse(word).minor >= 0)
      evidence.kernel_module = word;
  }
  evidence.open_module = contains(module, "Open Kernel Module");
  evidence.wsl = exists(system_path("/dev/dxg"));
  evidence.jetson = exists(system_path("/etc/nv_tegra_release"));
  evidence.mask = find_variable("CUDA_VISIBLE_DEVICES");
  evidence.library_file = real_path(cuda.driver.library);
  const string_view suffix = after(file_name(evidence.library_file), ".so.");
  if (Version::parse(suffix).major > 100) evidence.library_version = suffix;
  if (cuda.state == SourceReport::State::answered && !cuda.devices.empty()) return evidence;

  evidence.container = in_container();
  evidence.in_bus_order = variable("CUDA_DEVICE_ORDER") == "PCI_BUS_ID";
  if (cuda.state == SourceReport::State::absent && on_linux)
    evidence.library_elsewhere = folder_with_driver();
  evidence.library_variable = variable_leading_to(cuda.driver.library);
  evidence.driver_capabilities = variable("NVIDIA_DRIVER_CAPABILITIES");
  if (!on_windows && !evidence.wsl)
    (evidence.jetson ? try_jetson_nodes : try_nvidia_nodes)(evidence);
  return evidence;
}

}  // namespace gpuprobe::machine
