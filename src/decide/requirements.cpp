#include "decide/requirements.hpp"

#include <algorithm>

#include "knowledge/architectures.hpp"
#include "knowledge/releases.hpp"

namespace gpuprobe::detail {

std::string shortfall(const Requirements& requirements, const Target& target) {
  Strings lacks;
  const bool nvidia = target.arch.is_nvidia();
  if (nvidia && target.arch.capability().version() < requirements.compute_capability)
    lacks.push_back(
        format("is below the required compute capability {}", {requirements.compute_capability}));
  for (const GpuFeature& feature : gpu_features) {
    if (nvidia && target.arch.capability() < feature.capability &&
        includes(requirements.features, feature.name))
      lacks.push_back(
          format("lacks {}, which needs {}", {feature.name, feature.capability.version()}));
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

}  // namespace gpuprobe::detail
