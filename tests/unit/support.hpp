#pragma once

#include <doctest/doctest.h>

#include <ostream>

#include "base/finding.hpp"
#include "build/module.hpp"
#include "check/module.hpp"
#include "gpu/device.hpp"
#include "gpu/target.hpp"
#include "runtime/module.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::test {

using namespace build;
using namespace check;
using namespace runtime;

/// What the real compilers list. The end-to-end tests ask them themselves.
inline Compiler nvcc(const char* version) {
  Compiler compiler;
  compiler.path = "nvcc";
  compiler.toolkit = Version::parse(version);
  compiler.supported = parse_cmake_list(
      compiler.toolkit < Version{12, 8} ? "50;52;53;60;61;62;70;72;75;80;86;87;89;90;90a"
      : compiler.toolkit < Version{13, 0}
          ? "50;52;53;60;61;62;70;72;75;80;86;87;89;90;90a;100;100a;100f;101;101a;101f;103;103a;"
            "103f;120;120a;120f;121;121a;121f"
          : "75;80;86;87;88;89;90;90a;100;100a;100f;103;103a;103f;110;110a;110f;120;120a;120f;121;"
            "121a;121f");
  return compiler;
}

inline Target target_of(int capability, const char* driver_cuda = "",
                        const char* machine = this_machine) {
  Target target(sm(capability));
  target.machine = machine;
  target.driver.cuda = Version::parse(driver_cuda);
  return target;
}

/// A GPU as the CUDA driver lists it.
inline Device cuda_device(int capability, int index = 0) {
  Device device;
  device.vendor = "nvidia";
  device.name = "GPU";
  device.apis = {"cuda"};
  device.uuid = format("GPU-{}", {index});
  device.cuda_index = index;
  device.usable = true;
  set_capability(device, sm(capability));
  return device;
}

inline Machine machine_with(const std::vector<int>& capabilities,
                            const char* driver_cuda = "13.0") {
  Machine machine;
  machine.driver.cuda = Version::parse(driver_cuda);
  for (const int capability : capabilities)
    machine.devices.push_back(cuda_device(capability, static_cast<int>(machine.devices.size())));
  return machine;
}

/// "warning:gpu-too-old error:no-gpu".
inline std::string codes(const Findings& findings) {
  Strings words;
  for (const Finding& finding : findings)
    words.push_back(format("{}:{}", {severity_name(finding.severity), finding.code}));
  return join(words, " ");
}

/// The text of the Error that `action` throws; empty when it throws none.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return finding_text(error.finding());
  }
  return {};
}

}  // namespace gpuprobe::test

#define CHECK_HAS(text, part)                                    \
  do {                                                           \
    const std::string whole(text);                               \
    CHECK_MESSAGE(gpuprobe::test::contains(whole, part), whole); \
  } while (false)
