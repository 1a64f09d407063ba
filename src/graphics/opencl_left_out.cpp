// Stands in for opencl.cpp in a build without OpenCL's headers.
#include "graphics/opencl.hpp"

namespace gpuprobe::graphics {

Devices read_opencl(const Isolation& /*isolation*/, Findings& findings) {
  add(findings, Code::other_api,
      "OpenCL was not asked, because this gpuprobe was built without its headers",
      "Install them, and build gpuprobe again.");
  return {};
}

}  // namespace gpuprobe::graphics
