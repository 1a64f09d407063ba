#include <algorithm>

#include "check/check.hpp"
#include "check/parallel_kernels.hpp"
#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "cli/html_page.hpp"
#include "cli/kernels_report.hpp"
#include "cli/named_gpus.hpp"
#include "cli/progress.hpp"
#include "kernels/assembly.hpp"
#include "kernels/rules/hollow_kernels.hpp"
#include "kernels/rules/launch_findings.hpp"
#include "toolchain/cuda_compiler.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/search.hpp"

namespace gpuprobe::cli {
namespace {

// Then most code objects need not be decompressed.
bool wants_only_sizes(const Common& common, const KernelsArguments& arguments) {
  return arguments.size && arguments.targets.empty() && !arguments.filter && !arguments.baseline &&
         !arguments.driver && !arguments.verbose && !common.json && common.page.empty() &&
         !arguments.threads && !arguments.shared_memory;
}

std::optional<Launch> launch_of(const KernelsArguments& arguments) {
  if (!arguments.threads && !arguments.shared_memory) return {};
  Launch launch;
  if (arguments.threads) launch.threads = parse_launch_count(*arguments.threads, "--threads");
  if (arguments.shared_memory)
    launch.shared_memory = parse_launch_memory(*arguments.shared_memory, "--shared-memory");
  return launch;
}

std::string installed_ptxas() {
  const CudaRequest request = cuda_request_from_environment();
  const std::string compiler = locate_compiler(request);
  return compiler.empty() ? "" : ptxas_of(query_compiler(compiler, request, Cache()));
}

Findings explain_launches(const KernelsReport& report, const Launch& launch) {
  LaunchFindings answers(launch);
  bool needs_opt_in = false;
  for (const KernelReport& kernel : report.kernels) {
    for (std::size_t i = 0; i < report.targets.size(); ++i) {
      const std::optional<LaunchFit> fit = launch_fit(report, kernel, i);
      if (!fit) continue;
      answers.judge(kernel, i, report.targets[i]);
      needs_opt_in |= fit->needs_opt_in && fit->obstacles.empty();
    }
  }
  Findings findings = answers.findings();
  if (needs_opt_in)
    add(findings, Code::needs_opt_in,
        "a block gets more than 48 KiB of shared memory only if the host opts in",
        "Call cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize before the "
        "launch.");
  return findings;
}

class KernelSurvey {
 public:
  KernelSurvey(const KernelsArguments& arguments, bool only_sizes, KernelsReport& report)
      : arguments_(arguments), report_(report), only_sizes_(only_sizes) {
    if (arguments.filter) filter_.emplace_back(*arguments.filter, "--filter");
    if (report.assembles) ptxas_ = installed_ptxas();
    if (arguments.size) report.sizes.emplace();
  }

  // The GPUs that the files are compiled for, behind those of a baseline.
  void add_own_targets(const Driver& driver) {
    DeviceCode all;
    walk([&all](const BinaryFile& file) {
      for (const FatBinary& fat_binary : file.code.fat_binaries)
        all.fat_binaries.push_back({fat_binary.place, fat_binary.objects});
    });
    Hosts& targets = report_.targets;
    for (const Host& own : own_gpus(all)) {
      const auto is_same = [&own](const Host& known) { return known.arch == own.arch; };
      if (std::none_of(targets.begin(), targets.end(), is_same)) targets.push_back(own);
    }
    for (Host& target : targets) target.driver = driver;
  }

  void list() {
    add_all(report_.findings, walk([this](BinaryFile found) {
              CodeFile file{found.name, std::move(found.code)};
              if (!file.code.damage.empty())
                add(report_.findings, Code::file_damaged,
                    format("{} cannot be read: {}", {file.path, file.code.damage}),
                    "Build, copy or download it again.");
              add(report_.findings, read(file, found.path));
            }));
    add(report_.findings, unlisted_.explain());
  }

  void list_and_check(CheckRequest request, PackageIndex& packages) {
    request.read_kernels = [this](CodeFile& file, const std::string& path) {
      return read(file, path);
    };
    report_.check =
        run_check(request, packages, [this](const std::string& name) { progress_.show(name); });
    add(report_.findings, unlisted_.explain());
  }

 private:
  Findings walk(const BinaryFileFinder::Visit& visit) {
    PackageIndex packages;
    BinaryFileFinder finder(packages, Search::exhaustive, visit,
                            [this](const std::string& name) { progress_.show(name); });
    for (const std::string& path : arguments_.paths) finder.read_named(path);
    return finder.findings();
  }

  std::optional<Finding> read(CodeFile& file, const std::string& path) {
    if (!file.code.damage.empty()) return {};
    try {
      // Only the other code objects can show that a kernel is absent, and a library leaves kernels
      // out on purpose.
      const bool is_own = file.code.maker == Maker::user && !only_sizes_;
      const FileKernelReader reader(path, file.code,
                                    {is_own ? nullptr : &report_.targets, arguments_.size});
      FileKernels units = read_kernels_in_parallel(reader, [&](std::size_t done) {
        progress_.show(format("{}: {} of {} source files", {file.path, done, reader.unit_count()}));
      });
      add_all(report_.findings, assemble_ptx(reader, units, {ptxas_, report_.targets, filter_}));
      if (!report_.targets_named || has_code_for(file.code, Vendor::nvidia)) unlisted_.add(file);
      if (report_.sizes) add_sizes(*report_.sizes, units);
      std::vector<KernelReport> kernels = report_kernels(file, units, report_.targets);
      if (is_own && report_.targets_named) note_hollow_kernels(file, kernels, report_.targets);
      for (KernelReport& kernel : kernels) {
        if (filter_.empty() || matches_kernel(filter_[0], kernel))
          report_.kernels.push_back(std::move(kernel));
      }
      return explain_unreadable_kernels(file, units);
    } catch (const Error& error) {
      return with_severity(error.finding(), Severity::warning);
    }
  }

  const KernelsArguments& arguments_;
  KernelsReport& report_;
  bool only_sizes_;  ///< Then there are no targets.
  UnlistedCode unlisted_{only_sizes_};
  std::vector<Pattern> filter_;  ///< One, or none.
  std::string ptxas_;
  Progress progress_;
};

CheckRequest check_request(const Common& common, const KernelsArguments& arguments) {
  CheckRequest request;
  request.paths = arguments.paths;
  request.occasion.allows_partial = arguments.allow_partial;
  request.isolation = isolation_of(common);
  if (arguments.targets.empty()) {
    if (arguments.driver) request.destinations.driver = parse_driver(*arguments.driver);
    return request;
  }
  request.destinations = read_destinations(arguments.targets, arguments.driver, request.isolation);
  if (nvidia_only(request.destinations.hosts).empty())
    reject(Code::bad_target, "--targets names no NVIDIA GPU, and only NVIDIA's kernels are read",
           "Name one, or leave it out.");
  return request;
}

void survey_kernels(const KernelsArguments& arguments, const CheckRequest& request, bool only_sizes,
                    PackageIndex& packages, KernelsReport& report) {
  KernelSurvey survey(arguments, only_sizes, report);
  if (!report.targets_named && !only_sizes) survey.add_own_targets(request.destinations.driver);
  // A baseline or a launch is a question of its own.
  if (arguments.baseline || report.launch || (arguments.targets.empty() && !arguments.driver)) {
    report.findings = request.destinations.findings;
    survey.list();
  } else {
    survey.list_and_check(request, packages);
  }
}

ExitStatus listing_status(const Findings& findings) {
  if (has_error(findings)) return exit_status(false, findings);
  const bool unread = find_code(findings, Code::file_damaged) ||
                      find_code(findings, Code::file_unreadable) ||
                      find_code(findings, Code::kernels_unknown);
  return unread ? exit_cannot_tell : exit_yes;
}

}  // namespace

std::optional<LaunchFit> launch_fit(const KernelsReport& report, const KernelReport& kernel,
                                    std::size_t target) {
  // Where no GPU was named, a source is held only to those that it has code for.
  if (!report.launch || (!report.targets_named && kernel.gpus[target].object.empty())) return {};
  return judge_launch(*report.launch, kernel, target, report.targets[target]);
}

int kernels_command(const Common& common, const KernelsArguments& arguments) {
  std::optional<KernelBaseline> baseline;
  if (arguments.baseline) baseline = read_kernel_baseline(*arguments.baseline);
  PackageIndex packages;
  KernelsReport report;
  report.launch = launch_of(arguments);
  report.assembles = report.launch || (baseline && baseline->has_spills);
  const CheckRequest request = check_request(common, arguments);
  report.targets = baseline && arguments.targets.empty()
                       ? baseline->targets
                       : distinct(nvidia_only(request.destinations.hosts));
  report.targets_named = !arguments.targets.empty() ||
                         (baseline && baseline->targets_named && !report.targets.empty());
  const bool only_sizes = wants_only_sizes(common, arguments);
  survey_kernels(arguments, request, only_sizes, packages, report);
  if (baseline) {
    add_all(report.findings, compare_with_baseline(report.kernels, report.targets, *baseline));
    add(report.findings, explain_unknown_kernels(report.kernels));
    if (report.kernels.empty() && !baseline->kernels.empty())
      add(report.findings, Code::kernels_unknown,
          "the baseline has kernels, but none was found to compare with them",
          "Check the paths and --filter.");
  }
  if (report.launch) add_all(report.findings, explain_launches(report, *report.launch));
  if (arguments.filter && report.kernels.empty()) {
    add(report.findings, report.launch ? Code::bad_input : Code::kernels_unknown,
        format("no kernel matches \"{}\"", {*arguments.filter}),
        "Leave --filter out to see their names.");
  } else if (report.launch && report.kernels.empty()) {
    add(report.findings, Code::kernels_unknown, "there is no kernel to launch", "Check the paths.");
  }
  const ExitStatus status =
      worse_status(listing_status(report.findings), report.check ? report.check->status : exit_yes);
  if (report.check) add_all(report.findings, report.check->findings);
  if (!common.page.empty()) {
    std::string json;
    write_kernels_json(report, status == exit_yes, [&json](string_view piece) { json += piece; });
    write_page(common.page, "kernels", arguments.paths, json);
  }
  if (common.json) {
    write_kernels_json(report, status == exit_yes, [](string_view piece) { print(piece); });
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
    if (report.check) print(check_answers(*report.check));
  }
  return status;
}

}  // namespace gpuprobe::cli
