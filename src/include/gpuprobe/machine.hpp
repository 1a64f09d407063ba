// What GpuProbe knows of a machine, as plain values. Unknown is an empty string, an empty Number or
// an unknown Version, and never zero. Later releases add members, so set them by name.
#ifndef GPUPROBE_MACHINE_HPP
#define GPUPROBE_MACHINE_HPP

#include <gpuprobe/version.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

using Number = std::optional<std::int64_t>;

enum class Severity { note, warning, error };

/// Something worth telling the user. docs/findings.md lists the codes, which are stable.
struct Finding {
  std::string code;
  Severity severity = Severity::note;
  std::string message;  ///< What was found and what was needed.
  std::string fix;      ///< What to do about it.
};

struct Device {
  std::string vendor;  ///< Lower case: "nvidia", "amd", "intel".
  std::string name;
  std::string arch;            ///< "sm_90", "gfx90a".
  std::string effective_arch;  ///< What HSA_OVERRIDE_GFX_VERSION makes ROCm take it for.
  Version compute_capability;
  /// How this machine's CUDA toolkit serves it: "supported", "jit" or "unsupported".
  std::string toolkit_support;
  std::string uuid;
  std::string parent_uuid;  ///< For a MIG instance, the GPU that holds it.
  std::string luid;         ///< Windows' adapter id, as 16 hexadecimal digits.
  std::string pci_bus_id;   ///< "0000:3b:00.0".
  Number pci_vendor_id;
  Number pci_device_id;
  std::string kernel_driver;

  Number cuda_index;  ///< What cudaSetDevice takes, so after CUDA_VISIBLE_DEVICES.
  Number nvml_index;  ///< What nvidia-smi shows.
  Number hip_index;
  Number directml_index;  ///< ONNX Runtime's device_id.

  Number memory_total;  ///< Bytes, as are all sizes.
  Number memory_free;
  Number memory_used;
  Number utilization;  ///< Percent.
  Number temperature;  ///< Degrees Celsius.

  Number multiprocessors;
  Number warp_size;
  Number max_threads_per_block;
  Number registers_per_block;
  Number shared_memory_per_block;
  Number shared_memory_per_block_optin;
  Number l2_cache_size;

  /// Who reported it: "cuda", "nvml", "pci", "jetson", "kfd", "drm", "vulkan", "opencl", "dxgi",
  /// "dxcore"; "d3d12" and "directml" when a device of that kind could be created.
  std::vector<std::string> apis;
  bool usable = false;     ///< This process can compute on it.
  bool hidden = false;     ///< Present, but masked by a *_VISIBLE_DEVICES variable.
  bool exclusive = false;  ///< One process at a time may use it.
  bool integrated = false;
  bool software = false;  ///< Emulated on the CPU. Never chosen.
};

/// The NVIDIA driver.
struct Driver {
  std::string version;  ///< "580.65.06".
  Version cuda;         ///< The newest CUDA version that it implements.
  std::string library;  ///< The libcuda that was loaded.
};

struct Toolkit {
  Version version;
  std::string compiler;
  std::string root;
};

struct Library {
  Version version;
  std::string path;         ///< Empty when it is not installed.
  std::string include_dir;  ///< Empty when only the run-time part is installed.
};

struct Libraries {
  Library cudnn;
  Library nccl;
  Library tensorrt;
};

struct Cpu {
  std::string model;
  std::string architecture;  ///< "x86_64", "aarch64".
  Number threads;
  std::vector<std::string> features;  ///< "sse4_2", "avx512f", "neon".
};

struct GPUPROBE_DETAIL_ABI Machine {
  std::string hostname;
  std::vector<Device> devices;  ///< CUDA's devices in CUDA's order, then the rest.
  Driver driver;
  Toolkit toolkit;
  Libraries libraries;
  Cpu cpu;
  std::vector<Finding> findings;  ///< Root cause first.
};

}  // namespace gpuprobe

#endif
