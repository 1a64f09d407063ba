#include "gpu/rules/requirements.hpp"

#include <algorithm>

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/features.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {

bool gpu_has(const Gpu& gpu, const GpuFeature& feature) {
  if (string_view(feature.name) == "tensor_cores" && gpu.arch == GpuArch(sm(75)))
    return !lacks_tensor_cores(gpu.name, gpu.pci_device_id);
  return has_feature(gpu.arch, feature);
}

std::int64_t shared_memory_of(const Gpu& gpu) {
  return gpu.shared_memory_optin.value_or(shared_memory_optin(gpu.arch));
}

std::string shortfall(const Requirements& requirements, const Gpu& gpu) {
  Strings lacks;
  const bool nvidia = gpu.arch.is_nvidia();
  const bool known = !nvidia || find_architecture(gpu.arch.capability());
  if (nvidia && gpu.arch.capability().version() < requirements.compute_capability)
    lacks.push_back(
        format("is below the required compute capability {}", {requirements.compute_capability}));
  for (const GpuFeature& feature : gpu_features) {
    // For a GPU that is newer than the table, the compiler decides.
    const bool later = nvidia && !known && gpu.arch.capability() >= feature.first;
    if (!includes(requirements.features, feature.name) || later || gpu_has(gpu, feature)) continue;
    lacks.push_back(
        nvidia && !has_feature(gpu.arch, feature)
            ? format("lacks {}, which needs {}", {feature.name, capabilities_with(feature)})
            : format("lacks {}", {feature.name}));
  }
  const std::int64_t shared = shared_memory_of(gpu);
  if ((known || gpu.shared_memory_optin) && shared < requirements.shared_memory.value_or(0)) {
    lacks.push_back(format("has {} KiB of shared memory for a block where {} KiB are required",
                           {shared / 1024, (*requirements.shared_memory + 1023) / 1024}));
  }
  if (gpu.memory && *gpu.memory < requirements.memory.value_or(0)) {
    lacks.push_back(
        format("has {} ({} MiB) of memory where {} is required",
               {size_text(*gpu.memory), *gpu.memory >> 20, size_text(*requirements.memory)}));
  } else if (gpu.gross_memory && *gpu.gross_memory <= requirements.memory.value_or(0)) {
    lacks.push_back(format("gives CUDA less than its {} of memory where {} is required",
                           {size_text(*gpu.gross_memory), size_text(*requirements.memory)}));
  }
  const Version driver = first_version(gpu.driver.version);
  // Without NVML only the CUDA version is known, which still tells an older branch.
  if (driver ? driver < requirements.driver
             : gpu.driver.cuda && gpu.driver.cuda < cuda_of_driver(requirements.driver.str())) {
    lacks.push_back(format("has {} where driver {} is required",
                           {driver_label(gpu.driver), requirements.driver}));
  }
  return join(lacks, ", and ");
}

void require_version(Findings& findings, string_view title, const Version& needed,
                     const Version& found, string_view where, string_view fix) {
  if (!needed || found >= needed) return;
  const char* pattern = where.empty() ? "{} {} or newer is required, but none was found"
                        : found
                            ? "{} {} or newer is required, but {} is version {}"
                            : "{} {} or newer is required, and the version of {} cannot be read";
  add(findings, where.empty() || found ? Severity::error : Severity::warning,
      Code::requirement_unmet, format(pattern, {title, needed, where, found}), fix);
}

}  // namespace gpuprobe::gpu
