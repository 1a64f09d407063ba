#include "check/check.hpp"

#include <algorithm>
#include <utility>

#include "base/os/file.hpp"
#include "check/dependencies.hpp"
#include "check/parallel_kernels.hpp"
#include "check/rules/supposed_driver.hpp"
#include "kernels/rules/hollow_kernels.hpp"
#include "packages/package_loading.hpp"
#include "packages/rules/package_conflicts.hpp"
#include "packages/rules/package_findings.hpp"

namespace gpuprobe::check {
namespace {

class Checker {
 public:
  Checker(const CheckRequest& request, PackageIndex& packages,
          const BinaryFileFinder::Announce& announce)
      : request_(request),
        index_(packages),
        announce_(announce),
        finder_(
            packages, Search::everywhere, [this](BinaryFile file) { take(std::move(file)); },
            announce) {
    report_.targets = request.targets;
  }

  CheckReport run() {
    for (const std::string& path : request_.paths) read_named(path);
    const Strings loose = assign_files();
    if (request_.dependencies) {
      const std::size_t before = report_.files.size();
      check_dependencies(loose, request_.for_this_machine, finder_, report_);
      for (std::size_t i = before; i < report_.files.size(); ++i)
        report_.loose_files.push_back(&report_.files[i]);
      for (const Named& named : named_) note_unfollowed_archives(named);
    }
    judge_the_packages();
    count_what_was_not_read();
    if (request_.driver && request_.targets.empty())
      hold_code_against_driver(report_, *request_.driver);
    conclude_check(report_);
    if (request_.driver) hold_gpus_against_driver(report_, *request_.driver);
    add_all(report_.findings, hollow_);
    return std::move(report_);
  }

 private:
  struct Seen {
    std::string key;
    std::string path;  ///< Empty in an archive.
    bool named;
    const FileCheck* check;  ///< Null when it has no GPU code.
  };

  struct Named {
    std::string path;
    std::string real_folder;  ///< With a final slash.
    std::size_t first;        ///< Its files among those that were seen.
    std::size_t end;
    bool was_read;
  };

  void read_named(const std::string& path) {
    const std::size_t first = seen_.size();
    const std::size_t findings_before = finder_.findings().size();
    finder_.read_named(path);
    named_.push_back({path, join_path(real_path(path), ""), first, seen_.size(),
                      finder_.findings().size() == findings_before});
  }

  void take(BinaryFile file) {
    const bool listed = file.named || has_gpu_code(file.code) || !file.code.damage.empty();
    report_.without_code += listed ? 0 : 1;
    seen_.push_back({file.key, file.in_archive ? "" : file.path, file.named, nullptr});
    if (!listed) return;
    FileCheck& check =
        report_.files.emplace_back(judge_file(file.name, std::move(file.code), report_.targets));
    for (std::size_t i = 0; i < report_.targets.size(); ++i)
      check.judgements[i] =
          excuse_suffixed_code(check.judgements[i], check.code, report_.targets[i]);
    if (request_.look_at_kernels && check.code.maker == Maker::user && check.code.damage.empty())
      look_at_kernels(check, file.path);
    for (FatBinary& fat_binary : check.code.fat_binaries) fat_binary.origins.clear();
    seen_.back().check = &check;
  }

  void look_at_kernels(FileCheck& check, const std::string& path) {
    const Targets gpus =
        report_.targets.empty() ? own_targets(check.code) : nvidia_targets(report_.targets);
    if (gpus.empty() || !has_registered_code(check.code.fat_binaries, Vendor::nvidia)) return;
    for (FatBinary& fat_binary : check.code.fat_binaries) {
      if (!is_registered(fat_binary)) fat_binary.origins.clear();
    }
    try {
      const FileKernelReader reader(path, check.code);
      const FileKernels units =
          read_kernels_in_parallel(reader, [&](std::size_t /*done*/) { announce_(check.path); });
      for (KernelReport& kernel : report_kernels(check, units, gpus)) {
        if (std::any_of(kernel.gpus.begin(), kernel.gpus.end(),
                        [](const KernelOnGpu& gpu) { return is_hollow(gpu.state); }))
          hollow_kernels_.push_back(std::move(kernel));
      }
      if (report_.targets.empty())
        add(hollow_, explain_hollow_kernels(std::exchange(hollow_kernels_, {}), gpus));
      if (const std::optional<Finding> damage = explain_unreadable_kernels(check, units))
        note_unread(*damage);
    } catch (const Error& error) {
      note_unread(with_severity(error.finding(), Severity::warning));
    }
  }

  void note_unread(const Finding& finding) {
    add(report_.findings, finding);
    report_.obstacles.push_back({Verdict::unknown, "not everything could be read"});
  }

  // The loader finds libraries from where a file lies, which for a packed file is not known yet.
  void note_unfollowed_archives(const Named& named) {
    std::size_t packed = 0;
    for (std::size_t i = named.first; i < named.end; ++i) packed += seen_[i].path.empty() ? 1U : 0U;
    if (packed == 0) return;
    add(report_.findings, Severity::warning, Code::file_unreadable,
        format("--deps does not follow files inside archives, so it passed over {} in {}",
               {counted(static_cast<std::int64_t>(packed), "binary file"), named.path}),
        "Install or unpack the archive, and check the result.");
    // A build folder may hold its own package beside the files that were followed.
    if (packed == named.end - named.first)
      report_.obstacles.push_back(
          {Verdict::unknown, format("the libraries that {} needs were not checked", {named.path})});
  }

  // A part of a package says nothing about the whole.
  [[nodiscard]] bool was_read_whole(const Package& package) const {
    return package.in_archive ||
           std::all_of(package.files.begin(), package.files.end(), [this](const PackageFile& file) {
             return !has_library_name(file.path) || contains(file.path, "/../") ||
                    std::any_of(named_.begin(), named_.end(), [&file](const Named& named) {
                      return starts_with(file.path, named.real_folder);
                    });
           });
  }

  // Gives each file to its package. Returns the paths of the others.
  Strings assign_files() {
    std::map<const Package*, bool> whole;
    Strings loose;
    for (const Seen& file : seen_) {
      const Package* owner = file.named ? nullptr : index_.owner(file.key);
      if (owner && whole.count(owner) == 0) whole[owner] = was_read_whole(*owner);
      std::vector<const FileCheck*>& list =
          owner && whole[owner] ? package_files_[owner] : report_.loose_files;
      if (file.check) list.push_back(file.check);
      if (&list == &report_.loose_files && !file.path.empty()) loose.push_back(file.path);
    }
    return loose;
  }

  void judge_the_packages() {
    Packages all;
    for (const Package& package : index_.packages()) all.push_back(&package);
    report_.packages = judge_packages(all, package_files_, report_.targets);
    find_conflicts(report_.packages, all,
                   [this](const std::string& path) { return index_.owner(path); });
    if (request_.dependencies)
      check_package_loading(report_.packages, index_, report_.targets, request_.isolation);
    for (PackageCheck& package : report_.packages) {
      if (!request_.for_this_machine) doubt_missing_libraries(package);
    }
    if (request_.require_gpu_code) require_gpu_code();
  }

  // A framework's CPU build counts as answered, since it has a finding of its own.
  [[nodiscard]] bool has_or_answers_for_gpu_code(const Seen& file) const {
    const Package* owner = file.named ? nullptr : index_.owner(file.key);
    if (package_files_.count(owner) == 0)
      return file.check && (has_gpu_code(file.check->code) || !file.check->code.damage.empty());
    return std::any_of(report_.packages.begin(), report_.packages.end(),
                       [owner](const PackageCheck& package) {
                         return has_part(package, owner) &&
                                (package.framework || package.built_for != BuiltFor::cpu);
                       });
  }

  void require_gpu_code() {
    for (PackageCheck& package : report_.packages) {
      if (package.framework && package.built_for == BuiltFor::cpu)
        add(package.faults, with_severity(explain_cpu_build(package), Severity::error));
    }
    Strings without;
    for (const Named& named : named_) {
      bool has_code = !named.was_read;
      for (std::size_t i = named.first; i < named.end && !has_code; ++i)
        has_code = has_or_answers_for_gpu_code(seen_[i]);
      if (!has_code) without.push_back(named.path);
    }
    if (without.empty()) return;
    const std::string reason = format("there is no GPU code in {}", {list_text(without, 3)});
    add(report_.findings, Severity::error, Code::cpu_only_build,
        reason + ", and --require-gpu-code asks for some",
        "Build it with CUDA or HIP switched on, or install a build for GPUs.");
    report_.obstacles.push_back({Verdict::fails, reason});
  }

  // Another machine may have a library that this one lacks.
  void doubt_missing_libraries(PackageCheck& package) {
    for (Finding& fault : package.faults) {
      if (!has_code(fault, Code::library_not_found)) continue;
      fault.severity = Severity::warning;
      report_.obstacles.push_back(
          {Verdict::unknown, format("{} needs a library that this machine lacks",
                                    {package_label(package.package())})});
    }
  }

  void count_what_was_not_read() {
    for (const Finding& finding : finder_.findings()) note_unread(finding);
    add_all(report_.findings,
            index_.findings());  // The files of such a package are judged one by one.
    add(hollow_, explain_hollow_kernels(hollow_kernels_, nvidia_targets(report_.targets)));
  }

  const CheckRequest& request_;
  PackageIndex& index_;
  const BinaryFileFinder::Announce& announce_;
  BinaryFileFinder finder_;
  CheckReport report_;
  std::vector<Named> named_;
  std::vector<Seen> seen_;
  PackageFiles package_files_;
  std::vector<KernelReport> hollow_kernels_;
  Findings hollow_;
};

}  // namespace

CheckReport run_check(const CheckRequest& request, PackageIndex& packages,
                      const BinaryFileFinder::Announce& announce) {
  return Checker(request, packages, announce).run();
}

}  // namespace gpuprobe::check
