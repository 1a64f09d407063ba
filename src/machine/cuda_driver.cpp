#include "machine/cuda_driver.hpp"

#include "gpu/tables/releases.hpp"

namespace gpuprobe::machine {
namespace {

struct CudaLimit {
  int attribute;
  Number Device::*member;
};

constexpr CudaLimit cuda_limits[] = {
    {cuda_attribute::multiprocessors, &Device::multiprocessors},
    {cuda_attribute::warp_size, &Device::warp_size},
    {cuda_attribute::max_threads_per_block, &Device::max_threads_per_block},
    {cuda_attribute::registers_per_block, &Device::registers_per_block},
    {cuda_attribute::shared_memory_per_block, &Device::shared_memory_per_block},
    {cuda_attribute::shared_memory_per_block_optin, &Device::shared_memory_per_block_optin},
    {cuda_attribute::l2_cache_size, &Device::l2_cache_size},
};

// Returns -1 when the driver refuses.
int cuda_device_attribute(const VendorApi& cuda, int handle, int attribute) {
  int value = -1;
  return cuda.call("cuDeviceGetAttribute", &value, attribute, handle) == 0 ? value : -1;
}

Device describe_cuda_device(const VendorApi& cuda, int handle) {
  Device device;
  device.vendor = "nvidia";
  device.apis.push_back("cuda");
  char text[256] = {};
  if (cuda.call("cuDeviceGetName", text, int{sizeof text}, handle) == 0) {
    device.name = buffer_text(text, sizeof text);
  }
  if (cuda.call("cuDeviceGetPCIBusId", text, int{sizeof text}, handle) == 0) {
    device.pci_bus_id = normal_bus_id(buffer_text(text, sizeof text));
  }
  CudaUuid uuid{};  // Only _v2 (CUDA 11.4) tells a MIG instance from its GPU.
  if (cuda.call("cuDeviceGetUuid_v2", &uuid, handle) == 0 ||
      cuda.call("cuDeviceGetUuid", &uuid, handle) == 0) {
    device.uuid = format("GPU-{}", {uuid_text(uuid.bytes)});
  }
  unsigned char luid[8] = {};  // Only Windows and WSL have one.
  unsigned nodes = 0;
  if (cuda.call("cuDeviceGetLuid", luid, &nodes, handle) == 0) device.luid = luid_text(luid);
  std::size_t memory = 0;
  if (cuda.call("cuDeviceTotalMem_v2", &memory, handle) == 0 &&
      static_cast<std::int64_t>(memory) > 0) {
    device.memory_total = static_cast<std::int64_t>(memory);
  }
  const int major = cuda_device_attribute(cuda, handle, cuda_attribute::major);
  set_capability(device, {major, cuda_device_attribute(cuda, handle, cuda_attribute::minor)});
  for (const CudaLimit& limit : cuda_limits) {
    const std::int64_t value = cuda_device_attribute(cuda, handle, limit.attribute);
    if (value > 0) device.*limit.member = value;
  }
  device.integrated = cuda_device_attribute(cuda, handle, cuda_attribute::integrated) == 1;
  const int mode = cuda_device_attribute(cuda, handle, cuda_attribute::compute_mode);
  device.usable = mode != cuda_compute_prohibited;
  device.exclusive = mode == cuda_compute_exclusive;
  return device;
}

void list_cuda_devices(const VendorApi& cuda) {
  int version = 0;
  if (cuda.call("cuDriverGetVersion", &version) == 0) {
    send(cuda.sink(), "cuda", cuda_version_from_number(version).str());
  }
  int count = 0;
  if (!cuda.check(cuda.call("cuInit", 0U)) || !cuda.check(cuda.call("cuDeviceGetCount", &count)) ||
      !plausible_count(cuda, count)) {
    return;
  }
  for (int index = 0; index < count; ++index) {
    int handle = 0;
    if (const int status = cuda.call("cuDeviceGet", &handle, index)) {
      send(cuda.sink(), "device-failed", format("{} cuDeviceGet {}", {index, status}));
      continue;
    }
    Device device = describe_cuda_device(cuda, handle);
    device.cuda_index = std::int64_t{index};
    send_device(cuda.sink(), device);
  }
}

}  // namespace

void cuda_driver_task(Sink& sink, const std::string& /*unused*/) {
  const VendorApi cuda(sink, cuda_library, "cuInit");
  if (cuda) list_cuda_devices(cuda);
  finish(sink);
}

Isolation for_cuda(Isolation isolation) {
  void* get_count = SharedLibrary::already_loaded(cuda_library).symbol("cuDeviceGetCount");
  int count = 0;
  isolation.in_process |= get_count && reinterpret_cast<int (*)(int*)>(get_count)(&count) == 0;
  return isolation;
}

}  // namespace gpuprobe::machine
