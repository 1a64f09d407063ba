// Stands in for vulkan.cpp in a build without Vulkan's headers.
#include "graphics/vulkan.hpp"

namespace gpuprobe::graphics {

Devices read_vulkan(const Isolation& /*isolation*/, Findings& findings) {
  add(findings, Code::other_api,
      "Vulkan was not asked, because this gpuprobe was built without its headers",
      "Install them, and build gpuprobe again.");
  return {};
}

}  // namespace gpuprobe::graphics
