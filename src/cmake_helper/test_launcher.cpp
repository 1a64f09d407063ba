#include <algorithm>
#include <cstdio>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "binary/reader.hpp"
#include "cmake_helper/helper_commands.hpp"
#include "gpu/device.hpp"
#include "handover/build_files.hpp"
#include "inventory/rules/mask.hpp"
#include "machine/gpus.hpp"
#include "machine/hosts.hpp"
#include "startup/rules/verification.hpp"

namespace gpuprobe::cmake_helper {
namespace {

constexpr int skipped_status = 77;

// A program whose kernels are all for one vendor does not need the other's GPUs. Beyond that the
// lists decide, so that a stale program fails its test and is not skipped.
Build build_for(const BuildFile& file, const std::string& program) {
  Build build = Build::parse(file.build);
  if (build.architectures.empty() || build.hip_architectures.empty() || !is_file(program))
    return build;
  const DeviceCode code = read_device_code(program, Search::headers);
  const bool amd = has_code_for(code, Vendor::amd);
  if (amd != has_code_for(code, Vendor::nvidia))
    (amd ? build.architectures : build.hip_architectures).clear();
  return build;
}

Verification verify_folder(const std::string& folder, const std::string& program = {}) {
  const BuildFile file = read_build_file(folder);
  const Machine machine = survey_gpus(Depth::enough, isolation_of(file));
  return judge_lists(build_for(file, program), {machine, read_jit_rules(machine.driver)});
}

// Fitting GPUs under their ids in the resource file.
struct TestGpus {
  Devices devices;
  Strings ids;

  explicit TestGpus(const Verification& verification) {
    for (const DeviceVerdict& entry : verification.devices) {
      if (!entry.fits) continue;
      devices.push_back(entry.device);
      ids.push_back(entry.device.cuda_index
                        ? format("{}", {*entry.device.cuda_index})
                        : format("hip{}", {entry.device.hip_index.value_or(0)}));
    }
  }
};

// The GPUs that CTest allotted come first. One that does not fit this test gives way to another.
Devices allotted_gpus(const TestGpus& fitting, std::size_t count) {
  Strings wanted;
  for (std::size_t group = 0; group < count; ++group) {
    const std::string allotment = variable(format("CTEST_RESOURCE_GROUP_{}_GPUS", {group}));
    append_once(wanted, until(after(allotment, "id:"), ","));
  }
  for (const std::string& id : fitting.ids) append_once(wanted, id);
  Devices devices;
  for (const std::string& id : wanted) {
    for (std::size_t i = 0; i < fitting.ids.size(); ++i) {
      if (fitting.ids[i] == id && devices.size() < count) devices.push_back(fitting.devices[i]);
    }
  }
  return devices;
}

}  // namespace

int launch_test(const std::string& folder, std::int64_t gpus, const Strings& command) {
  const Verification verification = verify_folder(folder, command.front());
  const TestGpus fitting(verification);
  if (!verification.ok || static_cast<std::int64_t>(fitting.devices.size()) < gpus) {
    // A driver that hangs or crashes does not show that there is no GPU.
    const bool unanswered =
        std::any_of(verification.findings.begin(), verification.findings.end(), is_probe_fault);
    const bool skip = !unanswered && !is_true(variable("GPUPROBE_TESTS_NEED_GPU"));
    std::printf("%s: the test needs %s.\n%s", skip ? "Skipped" : "Failed",
                format("{} GPU(s) that the build runs on, and this machine has {}",
                       {gpus, fitting.devices.size()})
                    .c_str(),
                verification.text().c_str());
    return skip ? skipped_status : 1;
  }
  const Mask mask = mask_for(allotted_gpus(fitting, static_cast<std::size_t>(gpus)),
                             variable("HIP_VISIBLE_DEVICES"), variable("CUDA_VISIBLE_DEVICES"));
  set_environment(mask.variable, mask.value);
  replace_process(command);
}

int write_test_resources(const std::string& folder, std::int64_t gpus) {
  // CTest fails a test whose resources do not exist. With spare ids it starts, and is skipped.
  Strings ids = TestGpus(verify_folder(folder)).ids;
  while (static_cast<std::int64_t>(ids.size()) < gpus)
    ids.push_back(format("none{}", {ids.size()}));
  Strings entries;
  for (const std::string& id : ids)
    entries.push_back(format(R"({"id": "{}", "slots": 100})", {id}));
  write_file(join_path(folder, "resources.json"),
             format(R"({"version": {"major": 1, "minor": 0}, "local": [{"gpus": [{}]}]})",
                    {join(entries, ", ")}));
  return 0;
}

}  // namespace gpuprobe::cmake_helper
