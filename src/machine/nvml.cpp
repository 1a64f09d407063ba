#include "machine/nvml.hpp"

#include "gpu/tables/releases.hpp"
#include "machine/cuda_driver.hpp"

namespace gpuprobe::machine {
namespace {

// Some GPUs have no such reading by design, and a slice's card refuses it.
void note_failed_reading(const VendorApi& nvml, const char* function, int status) {
  const bool is_by_design =
      status == nvml_status::not_supported || status == nvml_status::no_permission;
  if (status != 0 && !is_by_design)
    send(nvml.sink(), "reading-failed", format("{} gave error {}", {function, status}));
}

// What a GPU and a MIG instance have in common. False for one that is lost, which may still have
// its handle and its name.
bool describe_nvml_identity(const VendorApi& nvml, NvmlDevice handle, Device& device) {
  device.vendor = "nvidia";
  device.apis.push_back("nvml");
  read_nvml_text(nvml, "nvmlDeviceGetName", handle, device.name);
  read_nvml_text(nvml, "nvmlDeviceGetUUID", handle, device.uuid);
  NvmlMemory memory;
  const int status = read_nvml_memory(nvml, handle, memory);
  if (status == nvml_status::gpu_is_lost) return false;
  note_failed_reading(nvml, "nvmlDeviceGetMemoryInfo", status);
  if (status == 0) {
    device.memory_total = static_cast<std::int64_t>(memory.total);
    device.memory_free = static_cast<std::int64_t>(memory.free);
    device.memory_used = static_cast<std::int64_t>(memory.used);
  }
  return true;
}

void describe_whole_gpu(const VendorApi& nvml, NvmlDevice handle, Device& device) {
  int major = -1;
  int minor = -1;
  if (nvml.call("nvmlDeviceGetCudaComputeCapability", handle, &major, &minor) == 0) {
    set_capability(device, {major, minor});
  }
  NvmlPciInfo pci{};
  if (nvml.call("nvmlDeviceGetPciInfo_v3", handle, &pci) == 0) {
    device.pci_bus_id = normal_bus_id(buffer_text(pci.bus_id, sizeof pci.bus_id));
    if (pci.device_and_vendor_id != 0) {
      device.pci_vendor_id = std::int64_t{pci.device_and_vendor_id & 0xffffU};
      device.pci_device_id = std::int64_t{pci.device_and_vendor_id >> 16U};
    }
  }
  NvmlUtilization load{};
  const int status = nvml.call("nvmlDeviceGetUtilizationRates", handle, &load);
  if (status == 0 && load.gpu <= 100) device.utilization = std::int64_t{load.gpu};
  note_failed_reading(nvml, "nvmlDeviceGetUtilizationRates", status);
  unsigned degrees = 0;
  if (nvml.call("nvmlDeviceGetTemperature", handle, 0, &degrees) == 0 && degrees < 1000) {
    device.temperature = std::int64_t{degrees};
  }
}

bool is_in_mig_mode(const VendorApi& nvml, NvmlDevice handle) {
  unsigned enabled = 0;
  unsigned pending = 0;
  return nvml.call("nvmlDeviceGetMigMode", handle, &enabled, &pending) == 0 && enabled == 1;
}

void send_mig_instances(const VendorApi& nvml, NvmlDevice handle, const Device& gpu) {
  NvmlDevice instances[max_mig_instances] = {};
  const unsigned count = list_mig_instances(nvml, handle, instances);
  if (count == 0 && is_in_mig_mode(nvml, handle)) send(nvml.sink(), "empty-mig-gpu", "");
  for (unsigned i = 0; i < count; ++i) {
    Device device;
    if (!describe_nvml_identity(nvml, instances[i], device)) continue;
    set_capability(device, {gpu.compute_capability.major, gpu.compute_capability.minor});
    device.parent_uuid = gpu.uuid;
    device.pci_bus_id = gpu.pci_bus_id;
    device.nvml_index = gpu.nvml_index;
    send_device(nvml.sink(), device);
  }
}

void send_nvml_devices(const VendorApi& nvml, unsigned count) {
  char version[96] = {};
  if (nvml.call("nvmlSystemGetDriverVersion", version, unsigned{sizeof version}) == 0) {
    send(nvml.sink(), "version", buffer_text(version, sizeof version));
  }
  int cuda = 0;
  if (nvml.call("nvmlSystemGetCudaDriverVersion", &cuda) == 0) {
    send(nvml.sink(), "cuda", cuda_version_from_number(cuda).str());
  }
  for (unsigned index = 0; index < count; ++index) {
    NvmlDevice handle = nullptr;
    if (const int status = nvml.call("nvmlDeviceGetHandleByIndex_v2", index, &handle)) {
      send(nvml.sink(), "device-failed",
           format("{} nvmlDeviceGetHandleByIndex {}", {index, status}));
      continue;
    }
    Device device;
    if (!describe_nvml_identity(nvml, handle, device)) {
      send(nvml.sink(), "device-failed",
           format("{} nvmlDeviceGetMemoryInfo {}", {index, int{nvml_status::gpu_is_lost}}));
      continue;
    }
    describe_whole_gpu(nvml, handle, device);
    device.nvml_index = std::int64_t{index};
    int mode = 0;  // NVML numbers the compute modes as CUDA does.
    if (nvml.call("nvmlDeviceGetComputeMode", handle, &mode) != 0) mode = 0;
    device.exclusive = mode == cuda_compute_exclusive;
    send_device(nvml.sink(), device);
    send_mig_instances(nvml, handle, device);
  }
}

}  // namespace

bool start_nvml(const VendorApi& nvml, unsigned& count) {
  return nvml && nvml.check(nvml.call("nvmlInit_v2")) &&
         nvml.check(nvml.call("nvmlDeviceGetCount_v2", &count)) && plausible_count(nvml, count);
}

int read_nvml_memory(const VendorApi& nvml, NvmlDevice handle, NvmlMemory& memory) {
  int status = nvml.call("nvmlDeviceGetMemoryInfo_v2", handle, &memory);
  if (status != 0) {
    NvmlMemoryV1 old{};
    status = nvml.call("nvmlDeviceGetMemoryInfo", handle, &old);
    memory = {0, old.total, 0, old.free, old.used};
  }
  const bool plausible = static_cast<std::int64_t>(memory.total) > 0 &&
                         memory.free <= memory.total && memory.used <= memory.total;
  return status != 0 || plausible ? status : nvml_status::unknown;
}

int read_nvml_text(const VendorApi& nvml, const char* function, NvmlDevice handle,
                   std::string& text) {
  char buffer[256] = {};
  const int status = nvml.call(function, handle, buffer, unsigned{sizeof buffer});
  if (status == 0) text = buffer_text(buffer, sizeof buffer);
  return status;
}

unsigned list_mig_instances(const VendorApi& nvml, NvmlDevice handle, NvmlDevice* instances) {
  unsigned slots = 0;
  if (!is_in_mig_mode(nvml, handle) ||
      nvml.call("nvmlDeviceGetMaxMigDeviceCount", handle, &slots) != 0)
    return 0;
  unsigned count = 0;
  for (unsigned slot = 0; slot < slots && slot < max_mig_instances; ++slot) {
    if (nvml.call("nvmlDeviceGetMigDeviceHandleByIndex", handle, slot, &instances[count]) == 0)
      ++count;
  }
  return count;
}

void nvml_task(Sink& sink, const std::string& /*unused*/) {
  const VendorApi nvml(sink, nvml_library, "nvmlInit_v2");
  unsigned count = 0;
  if (start_nvml(nvml, count)) {
    send_nvml_devices(nvml, count);
    nvml.call("nvmlShutdown");
  }
  finish(sink);
}

}  // namespace gpuprobe::machine
