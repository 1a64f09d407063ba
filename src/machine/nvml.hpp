#pragma once

#include "base/os/environment.hpp"
#include "machine/source.hpp"

namespace gpuprobe::machine {

inline constexpr const char* nvml_library = on_windows ? "nvml.dll" : "libnvidia-ml.so.1";

// Our declarations of NVML. A test holds them against nvml.h.
using NvmlDevice = void*;

struct NvmlPciInfo {
  char bus_id_legacy[16];
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned device_and_vendor_id;
  unsigned subsystem_id;
  char bus_id[32];
};

struct NvmlMemoryV1 {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

struct NvmlMemory {
  unsigned version = sizeof(NvmlMemory) | 2U << 24U;
  unsigned long long total = 0;
  unsigned long long reserved = 0;
  unsigned long long free = 0;
  unsigned long long used = 0;
};

struct NvmlUtilization {
  unsigned gpu;
  unsigned memory;
};

struct NvmlProcess {
  unsigned pid;
  unsigned long long memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct NvmlFieldValue {
  unsigned id;
  unsigned scope;
  long long timestamp;
  long long latency;
  int type;
  int status;
  union {
    unsigned number;  ///< The type of every field that we ask for.
    unsigned long long widest;
  };
};

namespace nvml_field {
enum : int { memory_temperature = 82, average_power = 185, instant_power = 186 };
}

inline constexpr unsigned long long nvml_not_available = ~0ULL;

/// Initialises NVML and counts the GPUs. False, after sending why, when that fails.
bool start_nvml(const VendorApi& nvml, unsigned& count);
/// Leaves reserved memory out of `used`, as nvidia-smi does, on drivers that tell the two apart.
int read_nvml_memory(const VendorApi& nvml, NvmlDevice handle, NvmlMemory& memory);
/// Calls one of NVML's functions that fill a text buffer for a device.
int read_nvml_text(const VendorApi& nvml, const char* function, NvmlDevice handle,
                   std::string& text);

inline constexpr unsigned max_mig_instances = 64;
/// Fills `instances`, which has room for that many, and returns how many there are.
unsigned list_mig_instances(const VendorApi& nvml, NvmlDevice handle, NvmlDevice* instances);

/// Read the result with collect_report().
void nvml_task(Sink& sink, const std::string& unused);

}  // namespace gpuprobe::machine
