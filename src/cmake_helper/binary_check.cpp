// CHECK_BINARY and CHECK_KERNELS.
#include <algorithm>
#include <cstdio>
#include "base/os/file.hpp"
#include "binary/libraries.hpp"
#include "binary/rules/explanation.hpp"
#include "cmake_helper/helper_commands.hpp"
#include "handover/build_files.hpp"
#include "kernels/file_kernels.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::cmake_helper {
namespace {

void except_kernels(std::vector<KernelReport>& kernels, const std::string& patterns_file) {
  for (const std::string& text : split(read_text(patterns_file), "\n")) {
    const std::regex pattern = kernel_pattern(text, "EXCEPT");
    for (KernelReport& kernel : kernels)
      kernel.is_excepted = kernel.is_excepted || matches_kernel(pattern, kernel);
  }
}

// Notes the hollow kernels of `file`, and says which kernels cannot be judged.
Findings look_at_kernels(CodeFile& file, const Hosts& hosts, const Build& build,
                         const BinaryCheck& options) {
  // Under ALLOW_PARTIAL a file holds other people's code too, which has lists of its own.
  const std::string builds_list = cmake_text(parse_cmake_list(build.architectures));
  ObjectChoice choice;
  choice.takes = [&](const FatBinary& source) {
    return is_own_source(source) && (!options.allow_partial || source.declared ||
                                     cmake_text(list_of(source)) == builds_list);
  };
  const FileKernelReader reader(file.path, file.code, choice);
  FileKernels units;
  ZstdContext zstd;
  for (std::size_t i = 0; i < reader.unit_count(); ++i) units.push_back(reader.read_unit(i, zstd));
  std::vector<KernelReport> kernels = report_kernels(file, units, hosts);
  except_kernels(kernels, options.exceptions_file);
  file.kernels = find_hollow_kernels(kernels, hosts);

  Findings doubts;
  add(doubts, explain_unreadable_kernels(file, units));
  UnlistedCode unlisted;
  unlisted.add(file);
  add(doubts, unlisted.explain());
  add(doubts, explain_unknown_kernels(kernels));
  return doubts;
}

}  // namespace

void print_build_findings(const Findings& findings) {
  for (const Finding& finding : findings)
    std::fprintf(stderr, "%s\n", finding_text(finding).c_str());
}

Gpus gpus_to_serve(const BuildFile& file) {
  Gpus gpus = file.gpus;
  if (!nvidia_only(gpus).empty()) return gpus;
  for (const Arch& arch : parse_cmake_list(Build::parse(file.build).architectures))
    gpus.emplace_back(arch.capability);
  return gpus;
}

int check_linked_file(const std::string& path, const std::string& folder,
                      const BinaryCheck& options) {
  const BuildFile build_file = read_build_file(folder);
  const Occasion occasion{Occasion::link, options.allow_partial, !options.exceptions_file.empty()};
  Program program;
  CodeFile& file =
      program.add({path, read_device_code(path, Search::everywhere)}, Part::Role::core);
  if (!file.code.recognised)
    file.code.damage = "it is not an ELF or PE file, or an archive of such files";
  const LinkedLibraries libraries = find_linked_libraries(path, {}, Reach::own_libraries);
  program.add_libraries(libraries.found, Search::everywhere);
  program.software.faults = faults_of(libraries.missing);
  // The library path of a build is not that of a run.
  for (Fault& fault : program.software.faults) fault.effect = Effect::doubt;

  const Hosts hosts = hosts_that_count(hosts_for(gpus_to_serve(build_file)), program.software);
  Findings doubts;
  for (CodeFile& part : program.files()) {
    if (part.code.damage.empty() && (&part == &file || part.code.maker == Maker::user))
      add_all(doubts,
              look_at_kernels(part, nvidia_only(hosts), Build::parse(build_file.build), options));
  }
  Findings findings = hosts.empty()
                          ? explain({assess_without_gpu(program.software, {})}, {Host()}, occasion)
                          : explain(assess(program.software, hosts), hosts, occasion);
  if (occasion.checks_kernels) add_all(findings, doubts);
  print_build_findings(findings);
  return has_error(findings) ? exit_no : exit_yes;
}

}  // namespace gpuprobe::cmake_helper
