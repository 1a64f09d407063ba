// CHECK_BINARY and CHECK_KERNELS.
#include <algorithm>
#include <cstdio>
#include <regex>

#include "base/os/file.hpp"
#include "binary/reader.hpp"
#include "binary/rules/file_findings.hpp"
#include "cmake_helper/helper_commands.hpp"
#include "handover/build_files.hpp"
#include "kernels/file_kernels.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::cmake_helper {
namespace {

Findings judge_coverage(const FileCheck& check, const Targets& targets, bool allow_partial) {
  FileCheck refused = check;
  FileCheck accepted = check;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const bool passes =
        acceptance(check.judgements[i].verdict, Occasion::build, allow_partial) == exit_yes;
    (passes ? refused : accepted).judgements[i] = {};
  }
  Findings findings;
  for (Finding finding : explain_files({refused}, targets)) {
    if (has_code(finding, Code::partial_coverage)) finding.fix += " ALLOW_PARTIAL accepts it.";
    add(findings, with_severity(finding, Severity::error));
  }
  add_all(findings, explain_files({accepted}, targets), Severity::warning);
  return findings;
}

std::vector<std::regex> read_exceptions(const std::string& path) {
  std::vector<std::regex> patterns;
  for (const std::string& pattern : split(read_text(path), "\n"))
    patterns.push_back(kernel_pattern(pattern, "EXCEPT"));
  return patterns;
}

// Under ALLOW_PARTIAL a file holds other people's code too, which has lists of its own.
bool is_builds_own(const FatBinary& fat_binary, const Build& build) {
  const std::string list = list_of(fat_binary);
  return list == cmake_text(parse_cmake_list(build.architectures)) ||
         includes(build.optional_architectures, list) ||
         std::any_of(build.kernel_groups.begin(), build.kernel_groups.end(),
                     [&list](const KernelGroup& group) { return group.architectures == list; });
}

Findings judge_own_kernels(FileCheck check, const Targets& targets, const Build& build,
                           const BinaryCheck& options) {
  for (FatBinary& fat_binary : check.code.fat_binaries) {
    if (!is_registered(fat_binary) || (options.allow_partial && !is_builds_own(fat_binary, build)))
      fat_binary.origins.clear();
  }
  const FileKernelReader reader(check.path, check.code);
  FileKernels units;
  ZstdContext zstd;
  for (std::size_t i = 0; i < reader.unit_count(); ++i) units.push_back(reader.read_unit(i, zstd));

  const bool strict = !options.exceptions_file.empty();
  const std::vector<std::regex> exceptions = read_exceptions(options.exceptions_file);
  std::vector<KernelReport> kernels;
  for (KernelReport& kernel : report_kernels(check, units, targets)) {
    const auto excepts = [&kernel](const std::regex& pattern) {
      return matches_kernel(pattern, kernel);
    };
    if (std::none_of(exceptions.begin(), exceptions.end(), excepts))
      kernels.push_back(std::move(kernel));
  }
  Findings findings;
  if (std::optional<Finding> hollow = explain_hollow_kernels(kernels, targets)) {
    hollow->fix += " If that is meant, name the kernel in CHECK_KERNELS EXCEPT.";
    add(findings, with_severity(*hollow, strict ? Severity::error : Severity::warning));
  }
  if (strict) {
    add(findings, explain_unreadable_kernels(check, units));
    UnlistedCode unlisted;
    unlisted.add(check);
    add(findings, unlisted.explain());
    add(findings, explain_unknown_kernels(kernels));
  }
  return findings;
}

}  // namespace

void print_build_findings(const Findings& findings) {
  for (const Finding& finding : findings)
    std::fprintf(stderr, "%s\n", finding_text(finding).c_str());
}

Targets targets_to_serve(const BuildFile& file) {
  Targets targets = file.targets;
  if (!nvidia_targets(targets).empty()) return targets;
  for (const Arch& arch : parse_cmake_list(Build::parse(file.build).architectures))
    targets.emplace_back(arch.capability);
  return targets;
}

int check_linked_file(const std::string& file, const std::string& folder,
                      const BinaryCheck& options) {
  const BuildFile build_file = read_build_file(folder);
  const Build build = Build::parse(build_file.build);
  const Targets targets = targets_to_serve(build_file);
  FileCheck check = judge_file(file, read_device_code(file, Search::everywhere), targets);
  if (!check.code.recognised)
    check.code.damage = "it is not an ELF or PE file, or an archive of such files";
  excuse_optional_code(check, targets, build, false);
  Findings findings = judge_coverage(check, targets, options.allow_partial);
  if (!has_error(findings))
    add_all(findings, judge_own_kernels(check, nvidia_targets(targets), build, options));
  print_build_findings(findings);
  return has_error(findings) ? exit_no : exit_yes;
}

}  // namespace gpuprobe::cmake_helper
