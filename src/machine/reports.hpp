// What the sources of GPUs report, before it is joined and judged.
#pragma once

#include "base/finding.hpp"
#include "gpu/device.hpp"
#include "machine/module.hpp"

namespace gpuprobe::machine {

/// What the CUDA driver or NVML answered.
struct SourceReport {
  enum class State { not_asked, absent, failed, faulted, answered };
  State state = State::not_asked;
  std::string load_error;   ///< With `absent`.
  std::string failed_call;  ///< With `failed`, as is `status`.
  int status = 0;
  Driver driver;
  Devices devices;
  bool incomplete = false;    ///< A device did not answer, or not with its compute capability.
  bool has_lost_gpu = false;  ///< It counts a GPU that does not answer, and which `devices` lacks.
  bool has_empty_mig_gpu = false;  ///< A GPU is in MIG mode, and has no instance.
  Findings findings;               ///< Crashes, hangs and faults of single devices.
};

/// The state of the system around the driver.
struct Evidence {
  std::string kernel_module;  ///< NVIDIA's module's version; empty when it is not loaded.
  bool open_module = false;
  bool container = false;
  bool wsl = false;
  bool jetson = false;
  std::string library_variable;  ///< The variable that led the loader to libcuda, if one did.
  std::string library_file;      ///< libcuda, without links.
  std::string library_version;   ///< From the name of libcuda's file.
  std::string
      library_elsewhere;    ///< A folder with the driver's libcuda, when the loader finds none.
  std::string denied_node;  ///< A device node that this user may not open.
  bool lacks_jetson_nodes = false;
  enum class Node { working, missing, broken } uvm = Node::working;
  bool directx_answered = false;    ///< It has listed adapters.
  std::optional<std::string> mask;  ///< CUDA_VISIBLE_DEVICES.
  bool in_bus_order = false;        ///< CUDA_DEVICE_ORDER makes CUDA number the GPUs as NVML does.
  std::string driver_capabilities;  ///< NVIDIA_DRIVER_CAPABILITIES.
};

/// The devices of a source other than NVIDIA's drivers, and why any of them cannot be used.
struct DeviceReport {
  Devices devices;
  Findings findings;
};

/// The variables that hide AMD's GPUs.
struct AmdMasks {
  std::optional<std::string> rocr;
  std::optional<std::string> hip;
  std::string hip_variable;  ///< HIP_VISIBLE_DEVICES, or CUDA_VISIBLE_DEVICES in its place.
};

struct GpuReports {
  SourceReport cuda;
  SourceReport nvml;
  DeviceReport kfd;
  AmdMasks amd_masks;
  Devices pci;
  std::optional<Device> jetson;
  Evidence evidence;
  Devices drm;
  DeviceReport directx;
};

// The statuses that diagnosis tells apart. Tests hold them against cuda.h and nvml.h.
namespace cuda_status {
enum : int {
  out_of_memory = 2,
  not_initialized = 3,
  stub_library = 34,
  device_unavailable = 46,
  no_device = 100,
  invalid_device = 101,
  not_licensed = 102,
  no_binary_for_gpu = 209,
  jit_compiler_not_found = 221,
  unsupported_ptx_version = 222,
  jit_disabled = 223,
  operating_system = 304,
  system_not_ready = 802,
  driver_mismatch = 803,
  compat_not_supported = 804,
  first_of_mps = 805,
  last_of_mps = 810,
  unknown = 999,
};
}

namespace nvml_status {
enum : int {
  not_supported = 3,
  no_permission = 4,
  not_found = 6,
  insufficient_size = 7,
  driver_not_loaded = 9,
  library_not_found = 12,
  function_not_found = 13,
  gpu_is_lost = 15,
  operating_system = 17,
  version_mismatch = 18,
  deprecated = 26,
  unknown = 999,
};
}

}  // namespace gpuprobe::machine
