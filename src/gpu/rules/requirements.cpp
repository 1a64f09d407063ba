#include "gpu/rules/requirements.hpp"

#include <algorithm>

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/features.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {

bool gpu_has(const Target& gpu, const GpuFeature& feature) {
  if (string_view(feature.name) == "tensor_cores" && gpu.arch == GpuArch(sm(75)))
    return !lacks_tensor_cores(gpu.name, gpu.pci_device_id);
  return has_feature(gpu.arch, feature);
}

std::int64_t shared_memory_of(const Target& gpu) {
  return gpu.shared_memory_optin.value_or(shared_memory_optin(gpu.arch));
}

std::string shortfall(const Requirements& requirements, const Target& target) {
  Strings lacks;
  const bool nvidia = target.arch.is_nvidia();
  const bool known = !nvidia || find_architecture(target.arch.capability());
  if (nvidia && target.arch.capability().version() < requirements.compute_capability)
    lacks.push_back(
        format("is below the required compute capability {}", {requirements.compute_capability}));
  for (const GpuFeature& feature : gpu_features) {
    // For a GPU that is newer than the table, the compiler decides.
    const bool later = nvidia && !known && target.arch.capability() >= feature.first;
    if (!includes(requirements.features, feature.name) || later || gpu_has(target, feature))
      continue;
    lacks.push_back(
        nvidia && !has_feature(target.arch, feature)
            ? format("lacks {}, which needs {}", {feature.name, capabilities_with(feature)})
            : format("lacks {}", {feature.name}));
  }
  const std::int64_t shared = shared_memory_of(target);
  if ((known || target.shared_memory_optin) && shared < requirements.shared_memory.value_or(0)) {
    lacks.push_back(format("has {} KiB of shared memory for a block where {} KiB are required",
                           {shared / 1024, (*requirements.shared_memory + 1023) / 1024}));
  }
  if (target.memory && *target.memory < requirements.memory.value_or(0)) {
    lacks.push_back(
        format("has {} ({} MiB) of memory where {} is required",
               {size_text(*target.memory), *target.memory >> 20, size_text(*requirements.memory)}));
  }
  const Version driver = first_version(target.driver.version);
  // Without NVML only the CUDA version is known, which still tells an older branch.
  if (driver
          ? driver < requirements.driver
          : target.driver.cuda && target.driver.cuda < cuda_of_driver(requirements.driver.str())) {
    lacks.push_back(format("has {} where driver {} is required",
                           {driver_label(target.driver), requirements.driver}));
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
