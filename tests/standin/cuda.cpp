// A stand-in for the CUDA driver, built against NVIDIA's cuda.h. STANDIN_OLD leaves out what
// drivers before CUDA 11.4 lack.
#include <cuda.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "machine.hpp"

namespace {

using standin::Gpu;

unsigned initialised_in = 0;
std::vector<Gpu> visible;
Gpu* current = nullptr;

// Whether an entry of CUDA_VISIBLE_DEVICES names this GPU.
bool names(const std::string& entry, const Gpu& gpu, long index) {
  char* end = nullptr;
  const long number = std::strtol(entry.c_str(), &end, 10);
  if (end != entry.c_str()) return number == index;
  if (entry.size() <= 4 || gpu.uuid.compare(0, 4, entry, 0, 4) != 0) return false;
  std::string texts[] = {entry, gpu.uuid};
  for (std::string& text : texts)
    text.erase(std::remove(text.begin(), text.end(), '-'), text.end());
  return strncasecmp(texts[0].c_str(), texts[1].c_str(),
                     std::min(texts[0].size(), texts[1].size())) == 0;
}

// The fastest comes first, and then CUDA_VISIBLE_DEVICES picks.
CUresult pick_visible() {
  std::vector<Gpu> all;
  for (const Gpu& gpu : standin::machine().gpus) {
    if (gpu.instances.empty() && !gpu.lost) all.push_back(gpu);
    for (Gpu instance : gpu.instances) {
      instance.bus = gpu.bus;
      all.push_back(instance);
    }
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Gpu& a, const Gpu& b) { return a.speed > b.speed; });
  const char* mask = std::getenv("CUDA_VISIBLE_DEVICES");
  visible = mask ? std::vector<Gpu>() : all;
  std::istringstream entries(mask ? mask : "");
  for (std::string entry; std::getline(entries, entry, ',');) {
    const auto found = std::find_if(all.begin(), all.end(), [&](const Gpu& gpu) {
      return names(entry, gpu, static_cast<long>(&gpu - all.data()));
    });
    if (found == all.end()) break;
    if (std::any_of(visible.begin(), visible.end(),
                    [&](const Gpu& gpu) { return gpu.uuid == found->uuid; }))
      return CUDA_ERROR_INVALID_DEVICE;
    visible.push_back(*found);
  }
  return visible.empty() ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult check_device(CUdevice device) {
  if (initialised_in != standin::process_id()) return CUDA_ERROR_NOT_INITIALIZED;
  return device >= 0 && device < static_cast<int>(visible.size()) ? CUDA_SUCCESS
                                                                  : CUDA_ERROR_INVALID_DEVICE;
}

Gpu& gpu_of(CUdevice device) { return visible[static_cast<std::size_t>(device)]; }

template <class Value>
Value field(const char* bytes, std::size_t offset) {
  Value value;
  std::memcpy(&value, bytes + offset, sizeof value);
  return value;
}

// The plain rule, written apart from the product's: machine code of the same major, or older PTX.
bool can_load(const char* image, const Gpu& gpu) {
  if (field<unsigned>(image, 0) != 0xba55ed50)
    return std::strstr(image, ".entry gpuprobe_trial") != nullptr;
  const int own = gpu.major * 10 + gpu.minor;
  for (std::size_t at = 16; at < 16 + field<std::size_t>(image, 8);
       at += field<unsigned>(image, at + 4) + field<std::size_t>(image, at + 8)) {
    const int arch = field<int>(image, at + 0x1c);
    if (arch <= own && (field<short>(image, at) == 1 || arch / 10 == gpu.major)) return true;
  }
  return false;
}

CUresult write_uuid(CUuuid* uuid, CUdevice device) {
  if (const CUresult status = check_device(device)) return status;
  std::string digits = gpu_of(device).uuid;
  if (digits.size() == 40) digits.erase(0, 4);
  digits.erase(std::remove(digits.begin(), digits.end(), '-'), digits.end());
  digits.resize(32, '0');
  for (std::size_t i = 0; i < 16; ++i)
    uuid->bytes[i] = static_cast<char>(std::strtol(digits.substr(2 * i, 2).c_str(), nullptr, 16));
  return CUDA_SUCCESS;
}

void* host_address(CUdeviceptr pointer) {
  return reinterpret_cast<void*>(pointer);
}  // NOLINT(performance-no-int-to-ptr)

}  // namespace

#define ENTER(...) STANDIN_ENTER(CUresult, __VA_ARGS__)
#define ON_DEVICE(device) \
  if (const CUresult status = check_device(device)) return status

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuDriverGetVersion(int* version) {
  ENTER(version);
  *version = standin::machine().cuda;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult /*status*/, const char** name) {
  *name = "an error of the stand-in";
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned /*flags*/) {
  ENTER();
  if (initialised_in)
    return initialised_in == standin::process_id() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
  if (const CUresult status = pick_visible()) return status;
  initialised_in = standin::process_id();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  ENTER(count);
  ON_DEVICE(0);
  *count = static_cast<int>(visible.size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTER(device);
  ON_DEVICE(ordinal);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  ENTER({name, static_cast<std::size_t>(length)});
  ON_DEVICE(device);
  standin::copy_text(name, static_cast<std::size_t>(length), gpu_of(device).name);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* bus, int length, CUdevice device) {
  ENTER({bus, static_cast<std::size_t>(length)});
  ON_DEVICE(device);
  if (gpu_of(device).bus.empty()) return CUDA_ERROR_NOT_SUPPORTED;
  standin::copy_text(bus, static_cast<std::size_t>(length), gpu_of(device).bus.substr(4));
  return CUDA_SUCCESS;
}

#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  ENTER(uuid);
  return write_uuid(uuid, device);
}

#ifndef STANDIN_OLD
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  ENTER(uuid);
  return write_uuid(uuid, device);
}
#endif

CUresult cuDeviceGetLuid(char* luid, unsigned* nodes, CUdevice device) {
  ENTER({luid, 8}, nodes);
  ON_DEVICE(device);
  std::memcpy(luid, &gpu_of(device).luid, 8);
  return gpu_of(device).luid ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice device) {
  ENTER(bytes);
  ON_DEVICE(device);
  *bytes = gpu_of(device).memory - gpu_of(device).reserved;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  ENTER(value);
  ON_DEVICE(device);
  const Gpu& gpu = gpu_of(device);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = gpu.major; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = gpu.minor; break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = gpu.multiprocessors; break;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: *value = 32; break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = 1024; break;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK: *value = 65536; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *value = 49152; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = gpu.shared_optin; break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = gpu.l2_cache; break;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: *value = gpu.integrated ? 1 : 0; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: *value = gpu.compute_mode; break;
    default: *value = 0;  // TensorFlow lists a GPU only if it gets an answer to each.
  }
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER();
  ON_DEVICE(device);
  if (gpu_of(device).compute_mode == CU_COMPUTEMODE_PROHIBITED)
    return CUDA_ERROR_DEVICE_UNAVAILABLE;
  *context = reinterpret_cast<CUcontext>(&gpu_of(device));
  standin::note_process(gpu_of(device), 0);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  ENTER();
  return check_device(device);
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  ENTER();
  *context = reinterpret_cast<CUcontext>(current);
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTER();
  current = reinterpret_cast<Gpu*>(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ENTER();
  return current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTER();
  if (!current) return CUDA_ERROR_INVALID_CONTEXT;
  *module = reinterpret_cast<CUmodule>(current);
  return can_load(static_cast<const char*>(image), *current) ? CUDA_SUCCESS
                                                             : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTER();
  *function = reinterpret_cast<CUfunction>(module);
  return module && std::strcmp(name, "gpuprobe_trial") == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule /*module*/) {
  ENTER();
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr* pointer, std::size_t size) {
  ENTER();
  if (!current) return CUDA_ERROR_INVALID_CONTEXT;
  *pointer = reinterpret_cast<CUdeviceptr>(std::malloc(size));
  standin::note_process(*current, size);
  return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr pointer) {
  ENTER();
  std::free(host_address(pointer));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, std::size_t size) {
  ENTER();
  std::memcpy(host_address(to), from, size);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, std::size_t size) {
  ENTER({static_cast<char*>(to), size});
  std::memcpy(to, host_address(from), size);
  return CUDA_SUCCESS;
}

// Does on the CPU what templates/trial_kernel.cu does.
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned /*y*/, unsigned /*z*/,
                        unsigned threads, unsigned /*ty*/, unsigned /*tz*/, unsigned /*shared*/,
                        CUstream /*stream*/, void** parameters, void** /*extra*/) {
  ENTER();
  if (!function) return CUDA_ERROR_INVALID_HANDLE;
  auto* values = static_cast<unsigned*>(host_address(*static_cast<CUdeviceptr*>(parameters[0])));
  for (unsigned i = 0; i < blocks * threads; ++i) values[i] = values[i] * 3 + i;
  if (current->miscomputes) values[7] ^= 1U;
  return CUDA_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
