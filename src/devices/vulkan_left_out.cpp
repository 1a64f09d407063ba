// Stands in for vulkan.cpp in a build without Vulkan's headers.
#include "devices/vulkan.hpp"

namespace gpuprobe::detail {

Devices read_vulkan(const Isolation& /*isolation*/, Findings& findings) {
  add(findings, Code::other_api,
      "Vulkan was not asked, because this gpuprobe was built without its headers",
      "Install them, and build gpuprobe again.");
  return {};
}

}  // namespace gpuprobe::detail
