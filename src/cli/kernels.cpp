#include <algorithm>

#include "cli/commands.hpp"
#include "cli/kernels_report.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"
#include "decide/hollow_kernels.hpp"
#include "survey/binary_files.hpp"
#include "survey/parallel_kernels.hpp"

namespace gpuprobe::detail {
namespace {

KernelListing listing_for(const KernelsArguments& arguments) {
  if (arguments.verbose || arguments.filter) return KernelListing::all;
  return arguments.size ? KernelListing::none : KernelListing::one_screen;
}

class KernelSurvey {
 public:
  KernelSurvey(const Common& common, const KernelsArguments& arguments, KernelsReport& report)
      : arguments_(arguments),
        report_(report),
        needs_names_(common.json || arguments.baseline ||
                     listing_for(arguments) != KernelListing::none) {
    if (arguments.filter) filter_ = kernel_pattern(*arguments.filter, "--filter");
    if (arguments.size) report.sizes.emplace();
  }

  void run() {
    if (report_.targets.empty()) {
      DeviceCode all;
      walk([&all](const BinaryFile& file) {
        for (const Container& container : file.code.containers)
          all.containers.push_back({container.place, container.images});
      });
      report_.targets = own_targets(all);
    }
    add_all(report_.findings, walk([this](BinaryFile file) { read(std::move(file)); }));
  }

 private:
  Findings walk(const BinaryFileFinder::Visit& visit) {
    PackageIndex packages;
    BinaryFileFinder finder(packages, visit,
                            [this](const std::string& name) { progress_.show(name); });
    for (const std::string& path : arguments_.paths) finder.read_named(path);
    return finder.findings();
  }

  void read(BinaryFile found) {
    const FileCheck file{found.name, std::move(found.code), {}};
    if (!file.code.damage.empty()) {
      add(report_.findings, Code::file_damaged,
          format("{} cannot be read: {}", {file.path, file.code.damage}),
          "Build, copy or download it again.");
      return;
    }
    try {
      // Only the other images can show that a kernel is absent, and a library leaves kernels out on
      // purpose.
      const Targets* only_for = file.code.maker == Maker::user ? nullptr : &report_.targets;
      const FileKernelReader reader(found.path, file.code, {only_for, arguments_.size});
      const FileKernels units = read_kernels_in_parallel(reader, [&](std::size_t done) {
        progress_.show(format("{}: {} of {} source files", {file.path, done, reader.unit_count()}));
      });
      add(report_.findings, explain_unlisted_kernels(file, units));
      if (report_.sizes) add_sizes(*report_.sizes, units);
      for (KernelReport& kernel : needs_names_ ? report_kernels(file, units, report_.targets)
                                               : judge_kernels(file.code, units, report_.targets)) {
        if (!filter_ || matches_kernel(*filter_, kernel))
          report_.kernels.push_back(std::move(kernel));
      }
    } catch (const Error& error) {
      add(report_.findings, with_severity(error.finding(), Severity::warning));
    }
  }

  const KernelsArguments& arguments_;
  KernelsReport& report_;
  bool needs_names_;  ///< Demangling is slow, and counting kernels needs no names.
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
  KernelSurvey(common, arguments, report).run();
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
  print(kernel_tables(report, listing_for(arguments)));
  print_findings(report.findings);
  if (status != exit_bad_input) print(kernel_summary(report));
  return status;
}

}  // namespace gpuprobe::detail
