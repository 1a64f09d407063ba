// A stand-in for NVML, built against NVIDIA's nvml.h. STANDIN_OLD leaves out what drivers before
// 510 lack.
#define NVML_LIB_EXPORT
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <algorithm>
#include <cstring>

#include "machine.hpp"

namespace {

using standin::Gpu;

const Gpu& gpu_of(nvmlDevice_t handle) { return *reinterpret_cast<const Gpu*>(handle); }
nvmlDevice_t handle_of(const Gpu& gpu) {
  return reinterpret_cast<nvmlDevice_t>(const_cast<Gpu*>(&gpu));
}

bool refuses(nvmlDevice_t handle, const std::string& function) {
  const auto& names = gpu_of(handle).refuses;
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return function.find(name) != std::string::npos;
  });
}

// Overwrites the invented outputs with a recorded machine's, where there are any.
template <class... Outputs>
nvmlReturn_t replay(nvmlDevice_t handle, const std::string& key, Outputs*... outputs) {
  const auto& readings = gpu_of(handle).readings;
  const auto found = readings.find(key.substr(std::strlen("nvmlDeviceGet")));
  if (found == readings.end()) return NVML_SUCCESS;
  std::size_t next = 1;
  ((*outputs = static_cast<Outputs>(found->second.at(next++))), ...);
  return static_cast<nvmlReturn_t>(found->second[0]);
}

std::string with_argument(const std::string& function, unsigned argument) {
  return function + "/" + std::to_string(argument);
}

nvmlReturn_t give_text(char* out, unsigned size, const std::string& text) {
  if (text.empty()) return NVML_ERROR_NOT_SUPPORTED;
  if (text.size() >= size) return NVML_ERROR_INSUFFICIENT_SIZE;
  standin::copy_text(out, size, text);
  return NVML_SUCCESS;
}

nvmlReturn_t give_processes(const std::vector<standin::Process>& processes, unsigned* count,
                            nvmlProcessInfo_t* out) {
  const bool fits = processes.size() <= *count;
  *count = static_cast<unsigned>(processes.size());
  if (!fits) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (const standin::Process& process : processes) {
    *out++ = {process.pid,
              static_cast<unsigned long long>(process.memory < 0 ? NVML_VALUE_NOT_AVAILABLE
                                                                 : process.memory),
              0xffffffff, 0xffffffff};
  }
  return NVML_SUCCESS;
}

}  // namespace

#define ENTER(...) STANDIN_ENTER(nvmlReturn_t, __VA_ARGS__)
#define ENTER_DEVICE(...) \
  ENTER(__VA_ARGS__);     \
  if (refuses(device, __func__)) return NVML_ERROR_NOT_SUPPORTED

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define GIVES(function, Type, value)                      \
  nvmlReturn_t function(nvmlDevice_t device, Type* out) { \
    ENTER_DEVICE(out);                                    \
    *out = value;                                         \
    return replay(device, __func__, out);                 \
  }
#define GIVES_TWO(function, Type, one, two)                               \
  nvmlReturn_t function(nvmlDevice_t device, Type* first, Type* second) { \
    ENTER_DEVICE(first, second);                                          \
    *first = one;                                                         \
    *second = two;                                                        \
    return replay(device, __func__, first, second);                       \
  }
#define GIVES_FOR(function, Kind, value)                                 \
  nvmlReturn_t function(nvmlDevice_t device, Kind kind, unsigned* out) { \
    ENTER_DEVICE(out);                                                   \
    *out = value;                                                        \
    return replay(device, with_argument(__func__, kind), out);           \
  }
#define GIVES_TEXT(function, value)                                      \
  nvmlReturn_t function(nvmlDevice_t device, char* out, unsigned size) { \
    ENTER_DEVICE({out, size});                                           \
    return give_text(out, size, value);                                  \
  }
#define GIVES_PROCESSES(function, list)                                                 \
  nvmlReturn_t function(nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t* out) { \
    ENTER_DEVICE(count);                                                                \
    return give_processes(list, count, out);                                            \
  }

extern "C" {

nvmlReturn_t nvmlInit_v2() {
  ENTER();
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlInitWithFlags(unsigned /*flags*/) { return nvmlInit_v2(); }

nvmlReturn_t nvmlShutdown() {
  ENTER();
  return NVML_SUCCESS;
}

const char* nvmlErrorString(nvmlReturn_t /*status*/) { return "an error of the stand-in"; }

nvmlReturn_t nvmlSystemGetDriverVersion(char* out, unsigned size) {
  ENTER({out, size});
  return give_text(out, size, standin::machine().driver);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  ENTER(version);
  *version = standin::machine().cuda;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetProcessName(unsigned pid, char* out, unsigned size) {
  ENTER({out, size});
  for (const Gpu& gpu : standin::machine().gpus) {
    for (const standin::Process& process : gpu.processes) {
      if (process.pid == pid) return give_text(out, size, process.name);
    }
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  ENTER(count);
  *count = static_cast<unsigned>(standin::machine().gpus.size());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  ENTER(device);
  const auto& gpus = standin::machine().gpus;
  if (index >= gpus.size()) return NVML_ERROR_INVALID_ARGUMENT;
  *device = handle_of(gpus[index]);
  return gpus[index].lost ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index,
                                                 nvmlDevice_t* instance) {
  ENTER_DEVICE(instance);
  if (index >= gpu_of(device).instances.size()) return NVML_ERROR_NOT_FOUND;
  *instance = handle_of(gpu_of(device).instances[index]);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  ENTER_DEVICE(pci);
  const Gpu& gpu = gpu_of(device);
  if (gpu.bus.empty()) return NVML_ERROR_NOT_SUPPORTED;
  *pci = {};
  pci->bus = static_cast<unsigned>(std::stoul(gpu.bus.substr(9, 2), nullptr, 16));
  pci->device = static_cast<unsigned>(std::stoul(gpu.bus.substr(12, 2), nullptr, 16));
  pci->pciDeviceId = gpu.pci_id;
  pci->pciSubSystemId = gpu.subsystem_id;
  return give_text(pci->busId, sizeof pci->busId, gpu.bus);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* out) {
  ENTER_DEVICE(out);
  *out = {gpu_of(device).load, gpu_of(device).load / 2};
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t counter, unsigned long long* out) {
  ENTER_DEVICE(out);
  *out = (type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED ? 10U : 0U) +
         (counter == NVML_AGGREGATE_ECC ? 2U : 1U);
  return replay(device, with_argument(with_argument(__func__, type), counter), out);
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t* values) {
  ENTER_DEVICE(values);
  for (nvmlFieldValue_t* field = values; field < values + count; ++field) {
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    field->value.uiVal = field->fieldId == NVML_FI_DEV_MEMORY_TEMP     ? 52
                         : field->fieldId == NVML_FI_DEV_POWER_AVERAGE ? 39000
                                                                       : 41000;
    field->nvmlReturn =
        replay(device, with_argument(__func__, field->fieldId), &field->value.uiVal);
  }
  return NVML_SUCCESS;
}

// The first version counts what the driver reserves as used.
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  ENTER_DEVICE(memory);
  const Gpu& gpu = gpu_of(device);
  *memory = {gpu.memory, gpu.memory - gpu.used - gpu.reserved, gpu.used + gpu.reserved};
  return NVML_SUCCESS;
}

#ifndef STANDIN_OLD
nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  ENTER_DEVICE(memory);
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  const Gpu& gpu = gpu_of(device);
  *memory = {memory->version, gpu.memory, gpu.reserved, gpu.memory - gpu.used - gpu.reserved,
             gpu.used};
  return NVML_SUCCESS;
}

GIVES_PROCESSES(nvmlDeviceGetComputeRunningProcesses_v3, standin::processes_on(gpu_of(device)))
GIVES_PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v3, {})
GIVES(nvmlDeviceGetCurrentClocksEventReasons, unsigned long long,
      nvmlClocksEventReasonGpuIdle | nvmlClocksThrottleReasonHwThermalSlowdown)
GIVES(nvmlDeviceGetSupportedClocksEventReasons, unsigned long long, 0x1ff)
#else
GIVES(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long,
      nvmlClocksEventReasonSwPowerCap)
#endif
GIVES_PROCESSES(nvmlDeviceGetComputeRunningProcesses_v2, standin::processes_on(gpu_of(device)))
GIVES_PROCESSES(nvmlDeviceGetGraphicsRunningProcesses_v2, {})

GIVES_TEXT(nvmlDeviceGetName, gpu_of(device).name)
GIVES_TEXT(nvmlDeviceGetUUID, gpu_of(device).uuid)
GIVES_TEXT(nvmlDeviceGetSerial, gpu_of(device).serial)
GIVES_TEXT(nvmlDeviceGetVbiosVersion, gpu_of(device).vbios)
GIVES(nvmlDeviceGetIndex, unsigned,
      static_cast<unsigned>(&gpu_of(device) - standin::machine().gpus.data()))
GIVES(nvmlDeviceGetMaxMigDeviceCount, unsigned, 7)
GIVES(nvmlDeviceGetComputeMode, nvmlComputeMode_t,
      static_cast<nvmlComputeMode_t>(gpu_of(device).compute_mode))
GIVES(nvmlDeviceGetPerformanceState, nvmlPstates_t, NVML_PSTATE_8)
GIVES(nvmlDeviceGetDisplayMode, nvmlEnableState_t, NVML_FEATURE_ENABLED)
GIVES(nvmlDeviceGetDisplayActive, nvmlEnableState_t, NVML_FEATURE_DISABLED)
GIVES(nvmlDeviceGetPersistenceMode, nvmlEnableState_t, NVML_FEATURE_ENABLED)
GIVES(nvmlDeviceGetCurrPcieLinkGeneration, unsigned, 1)
GIVES(nvmlDeviceGetMaxPcieLinkGeneration, unsigned, 3)
GIVES(nvmlDeviceGetGpuMaxPcieLinkGeneration, unsigned, 4)
GIVES(nvmlDeviceGetCurrPcieLinkWidth, unsigned, 8)
GIVES(nvmlDeviceGetMaxPcieLinkWidth, unsigned, 16)
GIVES(nvmlDeviceGetFanSpeed, unsigned, 37)
GIVES(nvmlDeviceGetPowerManagementMode, nvmlEnableState_t, NVML_FEATURE_ENABLED)
GIVES(nvmlDeviceGetPowerUsage, unsigned, 39180)
GIVES(nvmlDeviceGetPowerManagementLimit, unsigned, 250000)
GIVES(nvmlDeviceGetEnforcedPowerLimit, unsigned, 240000)
GIVES(nvmlDeviceGetPowerManagementDefaultLimit, unsigned, 260000)
GIVES_TWO(nvmlDeviceGetPowerManagementLimitConstraints, unsigned, 105000, 350000)
GIVES_TWO(nvmlDeviceGetCudaComputeCapability, int, gpu_of(device).major, gpu_of(device).minor)
GIVES_TWO(nvmlDeviceGetMigMode, unsigned, gpu_of(device).mig ? 1 : 0, 0)
GIVES_TWO(nvmlDeviceGetEccMode, nvmlEnableState_t, NVML_FEATURE_ENABLED, NVML_FEATURE_DISABLED)
GIVES_TWO(nvmlDeviceGetEncoderUtilization, unsigned, 3, 167000)
GIVES_TWO(nvmlDeviceGetDecoderUtilization, unsigned, 4, 167000)
GIVES_FOR(nvmlDeviceGetTemperature, nvmlTemperatureSensors_t,
          kind == NVML_TEMPERATURE_GPU ? gpu_of(device).temperature : 0)
GIVES_FOR(nvmlDeviceGetClockInfo, nvmlClockType_t,
          kind == NVML_CLOCK_MEM     ? 810
          : kind == NVML_CLOCK_VIDEO ? 900
          : kind == NVML_CLOCK_SM    ? 991
                                     : 990)
GIVES_FOR(nvmlDeviceGetApplicationsClock, nvmlClockType_t, kind == NVML_CLOCK_MEM ? 5001 : 1200)
GIVES_FOR(nvmlDeviceGetDefaultApplicationsClock, nvmlClockType_t,
          kind == NVML_CLOCK_MEM ? 7001 : 1650)
GIVES_FOR(nvmlDeviceGetMaxClockInfo, nvmlClockType_t,
          kind == NVML_CLOCK_MEM  ? 7751
          : kind == NVML_CLOCK_SM ? 2146
                                  : 2145)

}  // extern "C"
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
