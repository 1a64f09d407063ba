#include <algorithm>

#include "binary/rules/file_findings.hpp"
#include "check/binary_files.hpp"
#include "check/parallel_kernels.hpp"
#include "cli/commands.hpp"
#include "cli/kernels_report.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::cli {
namespace {

// Then most code objects need not be decompressed.
bool wants_only_sizes(const Common& common, const KernelsArguments& arguments) {
  return arguments.size && arguments.targets.empty() && !arguments.filter && !arguments.baseline &&
         !arguments.verbose && !common.json;
}

class KernelSurvey {
 public:
  KernelSurvey(const KernelsArguments& arguments, bool only_sizes, KernelsReport& report)
      : arguments_(arguments), report_(report), only_sizes_(only_sizes) {
    if (arguments.filter) filter_ = kernel_pattern(*arguments.filter, "--filter");
    if (arguments.size) report.sizes.emplace();
  }

  void run() {
    if (!report_.targets_named && !only_sizes_) add_own_targets();
    add_all(report_.findings, walk([this](BinaryFile file) { read(std::move(file)); }));
    add(report_.findings, unlisted_.explain());
    add_all(report_.findings, explain_files(refused_, report_.targets), Severity::warning);
  }

 private:
  // The GPUs that the files are compiled for, behind those of a baseline.
  void add_own_targets() {
    DeviceCode all;
    walk([&all](const BinaryFile& file) {
      for (const FatBinary& fat_binary : file.code.fat_binaries)
        all.fat_binaries.push_back({fat_binary.place, fat_binary.objects});
    });
    Targets& targets = report_.targets;
    for (const Target& own : own_targets(all)) {
      const auto is_same = [&own](const Target& known) { return known.arch == own.arch; };
      if (std::none_of(targets.begin(), targets.end(), is_same)) targets.push_back(own);
    }
  }

  Findings walk(const BinaryFileFinder::Visit& visit) {
    PackageIndex packages;
    BinaryFileFinder finder(packages, Search::exhaustive, visit,
                            [this](const std::string& name) { progress_.show(name); });
    for (const std::string& path : arguments_.paths) finder.read_named(path);
    return finder.findings();
  }

  // Where the driver refuses a file's code, its kernels are absent, and the table cannot say why.
  void note_refused_code(const FileCheck& file) {
    FileCheck refused = judge_file(file.path, file.code, report_.targets);
    for (Judgement& judgement : refused.judgements) {
      if (judgement.verdict != Verdict::fails ||
          judgement.obstacle.outcome == Coverage::Outcome::no_image)
        judgement = {};
    }
    if (file_verdict(refused) == Verdict::fails) refused_.push_back(std::move(refused));
  }

  void read(BinaryFile found) {
    const FileCheck file{found.name, std::move(found.code), {}};
    if (!file.code.damage.empty()) {
      add(report_.findings, Code::file_damaged,
          format("{} cannot be read: {}", {file.path, file.code.damage}),
          "Build, copy or download it again.");
      return;
    }
    if (report_.targets_named) note_refused_code(file);
    try {
      // Only the other code objects can show that a kernel is absent, and a library leaves kernels
      // out on purpose.
      const bool all_objects = file.code.maker == Maker::user && !only_sizes_;
      const FileKernelReader reader(found.path, file.code,
                                    {all_objects ? nullptr : &report_.targets, arguments_.size});
      const FileKernels units = read_kernels_in_parallel(reader, [&](std::size_t done) {
        progress_.show(format("{}: {} of {} source files", {file.path, done, reader.unit_count()}));
      });
      add(report_.findings, explain_unreadable_kernels(file, units));
      unlisted_.add(file);
      if (report_.sizes) add_sizes(*report_.sizes, units);
      for (KernelReport& kernel : report_kernels(file, units, report_.targets)) {
        if (!filter_ || matches_kernel(*filter_, kernel))
          report_.kernels.push_back(std::move(kernel));
      }
    } catch (const Error& error) {
      add(report_.findings, with_severity(error.finding(), Severity::warning));
    }
  }

  const KernelsArguments& arguments_;
  KernelsReport& report_;
  bool only_sizes_;  ///< Then there are no targets.
  UnlistedCode unlisted_{only_sizes_};
  std::vector<FileCheck> refused_;
  std::optional<std::regex> filter_;
  Progress progress_;
};

Targets targets_for(const Common& common, const KernelsArguments& arguments,
                    const std::optional<KernelBaseline>& baseline, Findings& findings) {
  if (arguments.targets.empty()) return baseline ? baseline->targets : Targets();
  Targets targets = distinct_targets(
      nvidia_targets(read_named_gpus(arguments.targets, isolation_of(common), findings).all));
  if (targets.empty())
    reject(Code::bad_target, "--targets names no NVIDIA GPU, and only NVIDIA's kernels are read",
           "Name one, or leave it out.");
  return targets;
}

int kernels_status(const Findings& findings) {
  if (has_error(findings)) return exit_status(false, findings);
  const bool unread = find_code(findings, Code::file_damaged) ||
                      find_code(findings, Code::file_unreadable) ||
                      find_code(findings, Code::kernels_unknown);
  return unread ? exit_cannot_tell : exit_yes;
}

}  // namespace

int kernels_command(const Common& common, const KernelsArguments& arguments) {
  std::optional<KernelBaseline> baseline;
  if (arguments.baseline) baseline = read_kernel_baseline(*arguments.baseline);
  KernelsReport report;
  report.targets = targets_for(common, arguments, baseline, report.findings);
  report.targets_named = !arguments.targets.empty() ||
                         (baseline && baseline->targets_named && !report.targets.empty());
  const bool only_sizes = wants_only_sizes(common, arguments);
  KernelSurvey(arguments, only_sizes, report).run();
  if (baseline) {
    add_all(report.findings, compare_with_baseline(report.kernels, report.targets, *baseline));
    add(report.findings, explain_unknown_kernels(report.kernels));
    if (report.kernels.empty() && !baseline->kernels.empty())
      add(report.findings, Code::kernels_unknown,
          "the baseline has kernels, but none was found to compare with them",
          "Check the paths and --filter.");
  }
  if (arguments.filter && report.kernels.empty())
    add(report.findings, Code::kernels_unknown,
        format("no kernel matches \"{}\"", {*arguments.filter}),
        "Leave --filter out to see their names.");
  const int status = kernels_status(report.findings);
  if (common.json) {
    print_kernels_json(report, status == exit_yes);
    return status;
  }
  const std::string tables =
      kernel_tables(report, arguments.verbose || arguments.filter ? KernelListing::all
                                                                  : KernelListing::one_screen);
  if (!only_sizes) print(tables);
  print_findings(report.findings);
  if (only_sizes && !tables.empty()) {
    print(tables);
  } else if (status != exit_bad_input) {
    print(kernel_summary(report));
  }
  return status;
}

}  // namespace gpuprobe::cli
