#include <algorithm>
#include <cstdio>

#include "base/first_error.hpp"
#include "base/os/command.hpp"
#include "base/os/file.hpp"
#include "binary/fatbin.hpp"
#include "cmake_helper/helper_commands.hpp"
#include "gpu/rules/coverage.hpp"
#include "handover/build_files.hpp"
#include "inventory/launch.hpp"
#include "machine/gpus.hpp"

namespace gpuprobe::cmake_helper {
namespace {

std::string compile_to_fatbin(const Strings& compiler, const std::string& source) {
  const ScratchFolder folder;
  Strings command;
  for (const std::string& word : compiler) {  // Relocatable code cannot be loaded by itself.
    if (!is_one_of(until(word, "="), {"-rdc", "--relocatable-device-code", "-dlto", "-fgpu-rdc"}))
      command.push_back(word);
  }
  append_all(command, {"-c", source, "-o", folder.path("kernel.o")});
  const CommandResult result = RunningCommand(command).finish();
  std::string object;
  if (!result.succeeded || !read_file(folder.path("kernel.o"), SIZE_MAX, object)) {
    reject(Code::kernel_failed,
           format("the trial kernel does not compile: {}", {first_error(result.output)}),
           format("The command was: {}", {join(command, " ")}));
  }
  ByteSource bytes_source(object);
  const Bytes bytes(bytes_source);
  try {
    const Bytes fatbin = first_fatbin(bytes.from(bytes.find(fatbin_signature)));
    return fatbin.text(0, fatbin.size());
  } catch (const Damage&) {
    reject(Code::kernel_failed, "the compiler wrote no GPU code for the trial kernel",
           "Look for an option in CMAKE_CUDA_FLAGS that prevents it.");
  }
}

int report_kernel_not_run(string_view reason) {
  print_build_findings({make_finding(Code::kernel_not_run,
                                     format("the trial kernel compiled, but {}", {reason}), "")});
  return exit_cannot_tell;
}

}  // namespace

int run_kernel(const std::string& source, const std::string& folder, bool cross) {
  const BuildFile build = read_build_file(folder);
  const KernelFile kernel = read_kernel_file(folder);
  const std::string image = compile_to_fatbin(kernel.compile_command, source);
  if (cross) return report_kernel_not_run("a cross build cannot run it");
  const Isolation isolation = isolation_of(build);
  const Gpus targets = gpus_to_serve(build);
  const Machine machine = kernel.machine ? *kernel.machine : survey_gpus(Depth::enough, isolation);
  const ArchList list = parse_cmake_list(Build::parse(build.build).architectures);
  Findings findings;
  Strings passed;
  for (const Device& device : machine.devices) {
    if (!device.cuda_index || !device.usable || !device.compute_capability) continue;
    // A GPU that the build was never meant for may fail.
    const Gpu gpu = make_gpu(device, {}, this_machine);
    bool meant = may_run(cover(list, {}, gpu));
    for (const Gpu& target : targets) meant |= target.arch == gpu.arch;
    if (meant && run_trial_kernel(device, image, isolation, findings))
      passed.push_back(printable(device_label(device)));
  }
  if (passed.empty() && findings.empty())
    return report_kernel_not_run("no GPU that it was built for can be used here");
  print_build_findings(findings);
  if (findings.empty()) std::printf("the trial kernel ran on %s\n", join(passed, ", ").c_str());
  return findings.empty() ? exit_yes : exit_no;
}

}  // namespace gpuprobe::cmake_helper
