#include <set>

#include "cli/check_report.hpp"
#include "cli/commands.hpp"
#include "configure/target_list.hpp"
#include "decide/portable.hpp"
#include "decide/startup.hpp"
#include "devices/evidence.hpp"
#include "libraries/loader.hpp"
#include "os/environment.hpp"
#include "os/file.hpp"
#include "os/terminal.hpp"
#include "survey/gpus.hpp"

namespace gpuprobe::detail {
namespace {

Targets local_gpus(const Isolation& isolation, bool demanded, Findings& findings) {
  const Machine machine = survey_gpus(Depth::enough, isolation);
  Targets targets = machine_targets(machine, Vendor::nvidia);
  append_all(targets, machine_targets(machine, Vendor::amd));
  for (Target& target : targets) target = with_jit_variables(target, read_jit_variables());
  for (const Finding& finding : machine.findings) {
    // Without a GPU the files are listed, unless the user wanted a verdict or the driver hung.
    const bool is_error = targets.empty() && (demanded || is_probe_fault(finding));
    if (is_error || !has_code(finding, Code::no_gpu))
      add_all(findings, {finding}, is_error ? Severity::error : Severity::warning);
  }
  return targets;
}

Targets targets_to_check(const Strings& given, const Isolation& isolation, Findings& findings) {
  const Compiler compiler = generic_compiler();
  const TargetSet set =
      read_target_list(given.empty() ? "native" : join(given, ";"), {}, compiler, findings);
  Targets targets = set.native ? local_gpus(isolation, !given.empty(), findings) : Targets();
  append_all(targets, set.nvidia);
  append_all(targets, set.amd);
  if (set.portable) {
    for (const Capability gpu : portable_gpus(compiler, false)) targets.emplace_back(gpu);
    append_all(targets, portable_hip_targets({}));
  }
  for (Target& target : targets) {  // 90a and 8.6+PTX name the same GPUs as 90 and 8.6.
    target.form = Target::Form::best;
    target.suffix = 0;
    target.optional = false;
  }
  return distinct_targets(targets);
}

// A line on stderr that says where a long run is, at a terminal only.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }

  void step(const std::string& path) {
    ++files_;
    if (!wanted_ || monotonic_seconds() < due_) return;
    due_ = monotonic_seconds() + 0.1;
    shown_ = true;
    print("\r\033[K" +
              clip(format("{} files: {}", {files_, printable(path)}), terminal_size().columns - 1),
          stderr);
  }

 private:
  bool wanted_ = is_terminal(stderr) && variable("TERM") != "dumb";
  bool shown_ = false;
  double due_ = monotonic_seconds() + 0.3;
  std::int64_t files_ = 0;
};

class Checker {
 public:
  Checker(CheckReport& report, bool dependencies) : report_(report) {
    if (dependencies) locator_.emplace();
  }

  void check_named(const std::string& path) {
    if (is_directory(path)) {
      root_ = join_path(real_path(path), "");
      check_folder(path);
      return;
    }
    try {
      check_one(path, true);
    } catch (const Error& error) {
      add(report_.findings, error.finding());
    }
  }

 private:
  bool first_visit(const std::string& path) { return visited_.insert(real_path(path)).second; }

  void leave_unjudged(string_view message, string_view fix) {
    report_.findings.push_back(make_finding(Code::file_unreadable, message, fix));
    report_.verdict = worse_verdict(report_.verdict, Verdict::unknown);
  }

  void check_folder(const std::string& folder) {
    // Links are followed, because whole environments are made of them, but never out to a parent.
    const std::string real = join_path(real_path(folder), "");
    if ((real != root_ && starts_with(root_, real)) || !first_visit(folder)) return;
    std::string error;
    for (const std::string& name : list_directory(folder, &error)) {
      const std::string path = join_path(folder, name);
      const FileType type = file_type(path);
      if (type == FileType::directory) check_folder(path);
      if (type == FileType::file) check_found(path);
    }
    if (!error.empty())
      leave_unjudged(format("cannot read {}: {}", {folder, error}), "Check its permissions.");
  }

  void check_found(const std::string& path) {
    try {
      check_one(path, false);
    } catch (const Error& error) {
      leave_unjudged(error.what(), error.finding().fix);
    }
  }

  void check_one(const std::string& path, bool named) {
    if (!first_visit(path)) return;
    progress_.step(path);
    FileCheck file = check_file(path, report_.targets, true);
    if (!file.code.recognised && named) {
      reject(Code::bad_input,
             format("{} is no executable, library, object, archive or GPU image", {path}),
             "Name a binary or a folder. Unpack a wheel or another package first.");
    }
    if (!file.code.recognised) return;
    if (named || !file.code.containers.empty() || !file.code.damage.empty()) {
      record(std::move(file));
    } else {
      ++report_.without_code;
    }
    if (locator_ && !in_dependencies_) check_dependencies(path);
  }

  void record(FileCheck file) {
    Findings findings;
    if (!file.code.damage.empty()) explain(findings, {}, file.code, {}, file.path);
    for (std::size_t i = 0; i < report_.targets.size(); ++i)
      explain(findings, file.judgements[i], file.code, report_.targets[i], file.path);
    report_.findings.insert(report_.findings.end(), findings.begin(), findings.end());
    report_.verdict = worse_verdict(report_.verdict, file_verdict(file));
    report_.files.push_back(std::move(file));
  }

  void check_dependencies(const std::string& path) {
    Strings missing;
    in_dependencies_ = true;
    for (const std::string& library : locator_->dependencies(path, missing)) {
      if (!is_driver_library(file_name(library))) check_found(library);
    }
    in_dependencies_ = false;
    for (const std::string& name : missing) {
      if (is_driver_library(name)) continue;
      add(report_.findings, Code::library_not_found,
          format("{} needs {}, which was not found and so not checked", {path, name}),
          "Put its folder on the library path.");
      report_.verdict = worse_verdict(report_.verdict, Verdict::unknown);
    }
  }

  // Each machine brings its own.
  static bool is_driver_library(string_view name) {
    return starts_with(name, "libcuda.so") || starts_with(name, "libnvidia-") ||
           lower(name) == "nvcuda.dll";
  }

  CheckReport& report_;
  std::optional<LibraryLocator> locator_;
  bool in_dependencies_ = false;
  std::set<std::string> visited_;
  std::string root_;
  Progress progress_;
};

int check_status(const CheckReport& report, bool allow_partial) {
  if (exit_status(false, report.findings) == exit_bad_input) return exit_bad_input;
  const ExitStatus status = acceptance(report.verdict, Occasion::report, allow_partial);
  return status == exit_yes && has_error(report.findings) ? exit_cannot_tell : status;
}

}  // namespace

int check_command(const Common& common, const CheckArguments& arguments) {
  CheckReport report;
  report.targets = targets_to_check(arguments.targets, isolation_of(common), report.findings);
  {
    Checker checker(report, arguments.dependencies);
    for (const std::string& path : arguments.paths) checker.check_named(path);
  }
  const int status = check_status(report, arguments.allow_partial);
  report.ok = status == exit_yes;
  print(common.json ? check_json(report) : check_text(report));
  if (common.json) return status;
  // An environment has dozens of partial libraries, and the table has their numbers.
  int partials_left = arguments.allow_partial ? 0 : 3;
  Findings shown;
  for (const Finding& finding : report.findings) {
    if (!has_code(finding, Code::partial_coverage) || partials_left-- > 0) shown.push_back(finding);
  }
  print_findings(shown);
  if (report.targets.empty() && report.ok)
    print("There is no GPU here to judge against. Name one with --targets.\n", stderr);
  return status;
}

}  // namespace gpuprobe::detail
