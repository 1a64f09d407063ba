#include <algorithm>
#include <cstdio>

#include "binary/fatbin.hpp"
#include "decide/toolchain.hpp"
#include "devices/launch.hpp"
#include "os/command.hpp"
#include "os/file.hpp"
#include "runtime/file_check.hpp"
#include "survey/gpus.hpp"
#include "tool/build_files.hpp"
#include "tool/helper_commands.hpp"

namespace gpuprobe::detail {
namespace {

void print_build_findings(const Findings& findings) {
  for (const Finding& finding : findings)
    std::fprintf(stderr, "%s\n", finding_text(finding).c_str());
}

// A list that the user wrote on a machine without a GPU has no targets but its own entries.
Targets targets_to_serve(const BuildFile& file) {
  Targets targets = file.targets;
  if (std::any_of(targets.begin(), targets.end(),
                  [](const Target& target) { return target.arch.is_nvidia(); }))
    return targets;
  for (const Arch& arch : parse_cmake_list(Build::parse(file.build).architectures))
    targets.emplace_back(arch.capability);
  return targets;
}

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

int check_linked_file(const std::string& file, const std::string& folder, bool allow_partial) {
  const BuildFile build = read_build_file(folder);
  const Targets targets = targets_to_serve(build);
  FileCheck check = check_file(file, targets, true);
  excuse_optional_code(check, targets, Build::parse(build.build), false);
  bool served = true;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Verdict verdict = check.judgements[i].verdict;
    const bool accepted = acceptance(verdict, Occasion::build, allow_partial) == exit_yes;
    Findings findings;
    explain(findings, check.judgements[i], check.code, targets[i], file);
    for (Finding& finding : findings) {
      if (!accepted) finding.severity = Severity::error;
      if (!accepted && verdict == Verdict::partial) finding.fix += " ALLOW_PARTIAL accepts it.";
    }
    served = served && accepted;
    print_build_findings(findings);
  }
  return served ? exit_yes : exit_no;
}

int run_kernel(const std::string& source, const std::string& folder, bool cross) {
  const BuildFile build = read_build_file(folder);
  const KernelFile kernel = read_kernel_file(folder);
  const std::string image = compile_to_fatbin(kernel.compile_command, source);
  if (cross) return report_kernel_not_run("a cross build cannot run it");
  const Isolation isolation = isolation_of(build);
  const Targets targets = targets_to_serve(build);
  const Machine machine = kernel.machine ? *kernel.machine : survey_gpus(Depth::enough, isolation);
  const ArchList list = parse_cmake_list(Build::parse(build.build).architectures);
  Findings findings;
  Strings passed;
  for (const Device& device : machine.devices) {
    if (!device.cuda_index || !device.usable || !device.compute_capability) continue;
    // A GPU that the build was never meant for may fail.
    const Target gpu = make_target(device, {}, this_machine);
    bool meant = may_run(cover(list, {}, gpu));
    for (const Target& target : targets) meant |= target.arch == gpu.arch;
    if (meant && run_trial_kernel(device, image, isolation, findings))
      passed.push_back(printable(device_label(device)));
  }
  if (passed.empty() && findings.empty())
    return report_kernel_not_run("no GPU that it was built for can be used here");
  print_build_findings(findings);
  if (findings.empty()) std::printf("the trial kernel ran on %s\n", join(passed, ", ").c_str());
  return findings.empty() ? exit_yes : exit_no;
}

}  // namespace gpuprobe::detail
