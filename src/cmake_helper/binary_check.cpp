// CHECK_BINARY, CHECK_KERNELS, expected launches and the target gpuprobe-check.
#include <algorithm>
#include <cstdio>
#include <map>
#include "base/os/file.hpp"
#include "binary/libraries.hpp"
#include "binary/rules/answer_text.hpp"
#include "binary/rules/explanation.hpp"
#include "cmake_helper/helper_commands.hpp"
#include "cmake_helper/launch_check.hpp"
#include "handover/advice.hpp"
#include "handover/build_files.hpp"
#include "kernels/file_kernels.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::cmake_helper {
namespace {

struct BinaryCheck {
  std::string target;
  Strings library_folders;  ///< Of the shared libraries that the project links.
  std::string folder = {};
  Strings files = {};  ///< An object library has several.
  Strings code = {};   ///< Fat binaries, cubins and PTX that the program loads by itself.
  bool allow_partial = false;
  bool checks_kernels = false;
  bool only_links = false;  ///< Any GPU code in it is that of its static libraries.
  KernelRules rules = {};
};

// Each line is a word and its value.
std::vector<BinaryCheck> read_checks(const std::string& list) {
  std::vector<BinaryCheck> checks;
  Strings library_folders;
  for (const std::string& line : split(read_text(list), "\r\n")) {
    const string_view word = until(line, " ");
    const std::string value(after(line, " "));
    if (word == "libraries") append_once(library_folders, value);
    if (word == "target") checks.push_back({value, library_folders});
    if (checks.empty()) continue;
    if (word == "folder") checks.back().folder = value;
    if (word == "file" && !value.empty()) checks.back().files.push_back(value);
    if (word == "code") checks.back().code.push_back(value);
    if (word == "allow-partial") checks.back().allow_partial = true;
    if (word == "check-kernels") checks.back().checks_kernels = true;
    if (word == "only-links") checks.back().only_links = true;
    if (word == "rules") checks.back().rules = read_kernel_rules(value);
  }
  if (checks.empty())
    reject(Code::probe_failed, format("{} is missing or damaged", {list}), "Run CMake again.");
  return checks;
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
  const FileKernels units = FileKernelReader(file.path, file.code, choice).read_all();
  std::vector<KernelReport> kernels = report_kernels(file, units, hosts);
  for (KernelReport& kernel : kernels) {
    for (std::size_t i = 0; i < hosts.size(); ++i)
      kernel.gpus[i].is_excepted = is_excepted(options.rules.exceptions, kernel, hosts[i]);
  }
  note_hollow_kernels(file, kernels, hosts);

  Findings doubts;
  add(doubts, explain_unreadable_kernels(file, units));
  UnlistedCode unlisted;
  unlisted.add(file);
  add(doubts, unlisted.explain());
  add(doubts, explain_unknown_kernels(kernels));
  return doubts;
}

// Where the loader would not find one from here, the linker's copy stands for it.
LinkedLibraries libraries_of(const std::string& path, const Strings& folders) {
  LoadOrderReader reader;
  for (;;) {
    LinkedLibraries libraries = find_linked_libraries(path, reader, Reach::own_libraries);
    const std::size_t known = reader.perhaps_loaded.size();
    for (const MissingLibrary& missing : libraries.missing) {
      for (const std::string& folder : folders) {
        if (const std::string copy = join_path(folder, missing.name); is_file(copy))
          reader.perhaps_loaded.try_emplace(missing.name, FoundLibrary{copy, "the link"});
      }
    }
    if (reader.perhaps_loaded.size() == known) return libraries;
  }
}

void read_target(Program& program, const BinaryCheck& check) {
  const Part::Role role = check.only_links          ? Part::Role::library
                          : check.files.size() == 1 ? Part::Role::core
                          : check.allow_partial     ? Part::Role::optional
                                                    : Part::Role::library;
  // It is judged as a program without kernels that has the same code in a shared library.
  if (check.only_links) program.add({check.target, {}}, Part::Role::core);
  std::vector<MissingLibrary> missing;
  for (const std::string& path : check.files) {
    CodeFile& file = program.add({path, read_device_code(path, Search::everywhere)}, role);
    if (!file.code.recognised)
      file.code.damage = "it is not an ELF or PE file, or an archive of such files";
    const LinkedLibraries libraries = libraries_of(path, check.library_folders);
    program.add_libraries(libraries.found, Search::everywhere);
    missing.insert(missing.end(), libraries.missing.begin(), libraries.missing.end());
  }
  // Of k_80.cubin and k_90.cubin, the one that fits is loaded.
  std::map<std::string, Part> by_name;
  for (const std::string& path : check.code) {
    CodeFile& file =
        program.files().emplace_back(CodeFile{path, read_device_code(path, Search::everywhere)});
    by_name[join(split(path, "0123456789"), "")].files.push_back(&file);
  }
  for (const auto& named : by_name) program.software.parts.push_back(named.second);
  program.software.faults = faults_of(missing);
  // The library path of a build is not that of a run.
  for (Fault& fault : program.software.faults) fault.effect = Effect::doubt;
}

struct Outcome {
  Findings findings;
  std::string answers;  ///< Empty for a target without GPU code of its own.
};

Outcome check_target(const BinaryCheck& check) {
  const BuildFile build_file = read_build_file(check.folder);
  const Occasion occasion{Occasion::link, check.allow_partial, check.checks_kernels};
  Program program;
  read_target(program, check);

  const Hosts hosts =
      distinct(hosts_that_count(hosts_for(gpus_to_serve(build_file)), program.software));
  Findings doubts;
  Strings held;
  std::vector<const CodeFile*> with_own_kernels;
  for (CodeFile& file : program.files()) {
    const bool is_own = includes(check.files, file.path) || includes(check.code, file.path);
    if (file.code.recognised && file.code.damage.empty() &&
        (is_own || file.code.maker == Maker::user)) {
      with_own_kernels.push_back(&file);
      add_all(doubts,
              look_at_kernels(file, nvidia_only(hosts), Build::parse(build_file.build), check));
    }
    for (const std::string& name : is_own ? object_names(file.code) : Strings())
      append_once(held, name);
  }
  const std::vector<Assessment> assessments = assess(program.software, hosts);
  Outcome outcome;
  outcome.findings = hosts.empty()
                         ? explain({assess_without_gpu(program.software, {})}, {Host()}, occasion)
                         : explain(assessments, hosts, occasion);
  if (occasion.checks_kernels) add_all(outcome.findings, doubts);
  add_all(outcome.findings, check_launches(check.target, with_own_kernels, nvidia_only(hosts),
                                           check.rules, build_file.ptxas));
  if (held.empty()) return outcome;
  outcome.answers = format("{} holds {}\n", {check.target, join(held, " ")});
  for (std::size_t i = 0; i < hosts.size(); ++i)
    outcome.answers += format("  {}: {}\n", {printable(gpu_label(hosts[i])),
                                             printable(answer_text(assessments[i], hosts[i]))});
  return outcome;
}

}  // namespace

void print_build_findings(const Findings& findings) {
  for (const Finding& finding : findings)
    std::fprintf(stderr, "%s\n", finding_text(with_whereabouts_of_gpuprobe(finding)).c_str());
}

Gpus gpus_to_serve(const BuildFile& file) {
  Gpus gpus = file.gpus;
  if (!nvidia_only(gpus).empty()) return gpus;
  for (const Arch& arch : parse_cmake_list(Build::parse(file.build).architectures))
    gpus.emplace_back(arch.capability);
  return gpus;
}

int check_targets(const std::string& list, bool prints_answers) {
  Findings findings;
  std::string answers;
  for (const BinaryCheck& check : read_checks(list)) {
    const Outcome outcome = check_target(check);
    add_all(findings, outcome.findings);
    answers += outcome.answers;
  }
  if (prints_answers && answers.empty())
    add(findings, Severity::error, Code::cpu_only_build,
        "none of the project's targets has GPU code",
        "Turn on the project's option for CUDA or HIP. For a file that no target holds, use "
        "`gpuprobe check`.");
  print_build_findings(findings);
  if (prints_answers) std::fputs(answers.c_str(), stdout);
  return has_error(findings) ? exit_no : exit_yes;
}

}  // namespace gpuprobe::cmake_helper
