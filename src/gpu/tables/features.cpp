#include "gpu/tables/features.hpp"

#include <algorithm>

namespace gpuprobe::gpu {

const GpuFeature* find_gpu_feature(string_view name) {
  for (const GpuFeature& feature : gpu_features) {
    if (name == feature.name) return &feature;
  }
  return nullptr;
}

bool has_feature(const GpuArch& gpu, const GpuFeature& feature) {
  if (gpu.is_nvidia())
    return gpu.capability() >= feature.first &&
           (!feature.last_major || gpu.capability().major <= feature.last_major);
  const Strings prefixes = split(feature.amd, " ");
  return std::any_of(prefixes.begin(), prefixes.end(), [&gpu](const std::string& prefix) {
    return starts_with(gpu.gfx().name, prefix);
  });
}

bool entry_has_feature(const Arch& entry, const GpuFeature& feature) {
  return has_feature(entry.capability, feature) && (entry.suffix || !feature.needs_suffix);
}

std::string feature_key(const GpuFeature& feature, const Arch& entry) {
  return format("{} {}", {feature.name, arch_name(entry)});
}

std::string capabilities_with(const GpuFeature& feature) {
  if (!feature.last_major) return format("{} or newer", {feature.first.version()});
  Strings majors;
  for (int major = feature.first.major; major <= feature.last_major; ++major)
    majors.push_back(format("{}.x", {major}));
  return join(majors, " or ");
}

bool lacks_tensor_cores(string_view name, const Number& pci_device_id) {
  // Each chip has a block of 128 ids.
  if (pci_device_id &&
      (*pci_device_id / 0x80 == 0x1f80 / 0x80 || *pci_device_id / 0x80 == 0x2180 / 0x80))
    return true;
  for (const std::string& word : split(upper(name), " -")) {
    if (is_one_of(word, {"1630", "1650", "1660", "MX450", "MX550", "30HX", "T400", "T400E", "T500",
                         "T550", "T600", "T1000", "T1200", "T2000"}))
      return true;
  }
  return false;
}

}  // namespace gpuprobe::gpu
