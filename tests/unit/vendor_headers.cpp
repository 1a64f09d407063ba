// Our declarations against the vendors' headers. The stand-ins, which are built on those headers,
// cover the functions' signatures.
#include <cuda.h>
#include <nvml.h>

#ifdef _WIN32
#include <d3d12.h>
#include <dxgi.h>
#endif

#include <cstring>

#include "inventory/directx_api.hpp"
#include "machine/cuda_driver.hpp"
#include "machine/nvml.hpp"
#include "support.hpp"

#define CHECK_SAME(ours, theirs) \
  CHECK(static_cast<long long>(ours) == static_cast<long long>(theirs))
#define CHECK_MEMBER(Ours, mine, Theirs, their)           \
  CHECK(offsetof(Ours, mine) == offsetof(Theirs, their)); \
  CHECK(sizeof(Ours) == sizeof(Theirs))

namespace gpuprobe::test {

TEST_CASE("cuda.h") {
  CHECK_SAME(cuda_attribute::max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  CHECK_SAME(cuda_attribute::shared_memory_per_block,
             CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  CHECK_SAME(cuda_attribute::warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  CHECK_SAME(cuda_attribute::registers_per_block, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  CHECK_SAME(cuda_attribute::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  CHECK_SAME(cuda_attribute::integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  CHECK_SAME(cuda_attribute::compute_mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
  CHECK_SAME(cuda_attribute::l2_cache_size, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  CHECK_SAME(cuda_attribute::major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  CHECK_SAME(cuda_attribute::minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  CHECK_SAME(cuda_attribute::shared_memory_per_block_optin,
             CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  CHECK_SAME(cuda_compute_prohibited, CU_COMPUTEMODE_PROHIBITED);
  CHECK_SAME(cuda_compute_exclusive, CU_COMPUTEMODE_EXCLUSIVE_PROCESS);
  CHECK_MEMBER(CudaUuid, bytes, CUuuid, bytes);

  CHECK_SAME(cuda_status::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  CHECK_SAME(cuda_status::not_initialized, CUDA_ERROR_NOT_INITIALIZED);
  CHECK_SAME(cuda_status::not_licensed, CUDA_ERROR_DEVICE_NOT_LICENSED);
  CHECK_SAME(cuda_status::first_of_mps, CUDA_ERROR_MPS_CONNECTION_FAILED);
  CHECK_SAME(cuda_status::last_of_mps, CUDA_ERROR_MPS_CLIENT_TERMINATED);
  CHECK_SAME(cuda_status::stub_library, CUDA_ERROR_STUB_LIBRARY);
  CHECK_SAME(cuda_status::device_unavailable, CUDA_ERROR_DEVICE_UNAVAILABLE);
  CHECK_SAME(cuda_status::no_device, CUDA_ERROR_NO_DEVICE);
  CHECK_SAME(cuda_status::invalid_device, CUDA_ERROR_INVALID_DEVICE);
  CHECK_SAME(cuda_status::no_binary_for_gpu, CUDA_ERROR_NO_BINARY_FOR_GPU);
  CHECK_SAME(cuda_status::jit_compiler_not_found, CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
  CHECK_SAME(cuda_status::unsupported_ptx_version, CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  CHECK_SAME(cuda_status::jit_disabled, CUDA_ERROR_JIT_COMPILATION_DISABLED);
  CHECK_SAME(cuda_status::operating_system, CUDA_ERROR_OPERATING_SYSTEM);
  CHECK_SAME(cuda_status::system_not_ready, CUDA_ERROR_SYSTEM_NOT_READY);
  CHECK_SAME(cuda_status::driver_mismatch, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
  CHECK_SAME(cuda_status::compat_not_supported, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE);
  CHECK_SAME(cuda_status::unknown, CUDA_ERROR_UNKNOWN);
}

TEST_CASE("nvml.h") {
  CHECK_MEMBER(NvmlPciInfo, bus_id, nvmlPciInfo_t, busId);
  CHECK_MEMBER(NvmlPciInfo, device_and_vendor_id, nvmlPciInfo_t, pciDeviceId);
  CHECK_MEMBER(NvmlMemoryV1, used, nvmlMemory_t, used);
  CHECK_MEMBER(NvmlMemory, reserved, nvmlMemory_v2_t, reserved);
  CHECK_MEMBER(NvmlMemory, used, nvmlMemory_v2_t, used);
  CHECK_MEMBER(NvmlUtilization, memory, nvmlUtilization_t, memory);
  CHECK_MEMBER(NvmlProcess, memory, nvmlProcessInfo_t, usedGpuMemory);
  CHECK_MEMBER(NvmlProcess, memory, nvmlProcessInfo_v2_t, usedGpuMemory);
  CHECK_MEMBER(NvmlFieldValue, status, nvmlFieldValue_t, nvmlReturn);
  CHECK_MEMBER(NvmlFieldValue, number, nvmlFieldValue_t, value);
  CHECK_SAME(nvml_field::memory_temperature, NVML_FI_DEV_MEMORY_TEMP);
  CHECK_SAME(nvml_field::average_power, NVML_FI_DEV_POWER_AVERAGE);
  CHECK_SAME(nvml_field::instant_power, NVML_FI_DEV_POWER_INSTANT);
  CHECK_SAME(NvmlMemory().version, nvmlMemory_v2);
  CHECK_SAME(nvml_not_available, NVML_VALUE_NOT_AVAILABLE);

  CHECK_SAME(nvml_status::not_supported, NVML_ERROR_NOT_SUPPORTED);
  CHECK_SAME(nvml_status::no_permission, NVML_ERROR_NO_PERMISSION);
  CHECK_SAME(nvml_status::not_found, NVML_ERROR_NOT_FOUND);
  CHECK_SAME(nvml_status::insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE);
  CHECK_SAME(nvml_status::driver_not_loaded, NVML_ERROR_DRIVER_NOT_LOADED);
  CHECK_SAME(nvml_status::library_not_found, NVML_ERROR_LIBRARY_NOT_FOUND);
  CHECK_SAME(nvml_status::function_not_found, NVML_ERROR_FUNCTION_NOT_FOUND);
  CHECK_SAME(nvml_status::gpu_is_lost, NVML_ERROR_GPU_IS_LOST);
  CHECK_SAME(nvml_status::operating_system, NVML_ERROR_OPERATING_SYSTEM);
  CHECK_SAME(nvml_status::version_mismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
  CHECK_SAME(nvml_status::deprecated, NVML_ERROR_DEPRECATED);
  CHECK_SAME(nvml_status::unknown, NVML_ERROR_UNKNOWN);
}

#ifdef _WIN32
TEST_CASE("dxgi.h and d3d12.h") {
  CHECK_MEMBER(directx::AdapterDescription, dedicated_video_memory, DXGI_ADAPTER_DESC1,
               DedicatedVideoMemory);
  CHECK_MEMBER(directx::AdapterDescription, luid, DXGI_ADAPTER_DESC1, AdapterLuid);
  CHECK_MEMBER(directx::AdapterDescription, flags, DXGI_ADAPTER_DESC1, Flags);
  CHECK_SAME(directx::software_flag, DXGI_ADAPTER_FLAG_SOFTWARE);
  CHECK_SAME(directx::feature_levels[0], D3D_FEATURE_LEVEL_11_0);
  CHECK(std::memcmp(&directx::dxgi_factory1, &__uuidof(IDXGIFactory1), sizeof(GUID)) == 0);
  CHECK(std::memcmp(&directx::d3d12_device, &__uuidof(ID3D12Device), sizeof(GUID)) == 0);
}
#endif

}  // namespace gpuprobe::test
