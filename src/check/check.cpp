#include "check/check.hpp"

#include <algorithm>
#include <set>
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "binary/rules/explanation.hpp"
#include "check/dependencies.hpp"
#include "check/own_kernels.hpp"
#include "kernels/rules/kernel_states.hpp"
#include "loader/rules/library_versions.hpp"
#include "packages/embedded_texts.hpp"
#include "packages/installed_files.hpp"
#include "packages/package_loading.hpp"
#include "packages/rules/package_conflicts.hpp"
#include "packages/run_time_compilers.hpp"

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
            packages, request.read_kernels ? Search::exhaustive : Search::everywhere,
            [this](BinaryFile file) { take(std::move(file)); }, announce) {
    facts_->wants_gpu_code = request.require_gpu_code;
  }

  CheckReport run_on(const MountedImage& image, const ContainerStart& start) {
    image_ = &image;
    facts_->image = {image.settings().platform, starter_name(image.start_facts().starter)};
    facts_->start.faults = start.faults;
    facts_->remarks = start.remarks;
    for (const Finding& finding : image.unread()) note_unread(finding);
    if (const std::optional<PythonEnvironment> environment = image.python_environment())
      index_.read_environment(*environment);
    const StartCommand& command = image.command();
    if (command.fault) facts_->start.faults.push_back(*command.fault);
    for (const std::string& program : command.programs) finder_.read_library(program);
    return run();
  }

  CheckReport give_up(const Finding& unreadable) {
    note_unread(unreadable);
    return make_check_report(std::move(facts_), request_.destinations, request_.occasion);
  }

  CheckReport run() {
    for (const std::string& path : request_.paths) read_named(path);
    follow_libraries(assign_files());
    if (request_.dependencies) {
      for (const Named& named : named_) note_unfollowed_archives(named);
    }
    read_packages();
    if (request_.require_gpu_code) require_gpu_code();
    for (const Finding& finding : finder_.findings()) note_unread(finding);
    add_all(facts_->remarks, index_.findings());  // The files of such a package count one by one.
    if (!hollow_files_.empty())
      add(facts_->remarks, explain_hollow_kernels(hollow_files_, hollow_on_own_gpus_));
    return make_check_report(std::move(facts_), request_.destinations, request_.occasion);
  }

 private:
  struct Seen {
    std::string key;
    std::string path;  ///< Empty in an archive.
    bool named;
    const CodeFile* file;  ///< Null when it does not bear on a verdict.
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

  void take(BinaryFile found) {
    Seen& seen = seen_.emplace_back(
        Seen{found.key, found.in_archive ? "" : found.path, found.named, nullptr});
    if (found.in_archive && has_compiler_name(found.name))
      packed_compilers_[found.key] = read_compiler_release(found.path);
    // A library of NVIDIA's without kernels is judged only as part of a file that links it.
    const bool is_helper = !has_gpu_code(found.code) && found.code.damage.empty() &&
                           found.code.maker == Maker::nvidia && !is_following_;
    // So is any such library of an image, since it may be a plug-in that nothing loads.
    const bool is_bystander = image_ && !is_following_ && !bears_on_package(found.code) &&
                              found.code.linkage.interpreter.empty();
    if (is_bystander && matters_to_gpus(found.code)) finder_.forget(found.path);
    if (!found.named && (!matters_to_gpus(found.code) || is_helper || is_bystander)) {
      ++facts_->without_code;
      return;
    }
    CodeFile& file = facts_->files.emplace_back(CodeFile{found.name, std::move(found.code)});
    seen.file = &file;
    if (request_.read_kernels && !is_following_) {
      if (const std::optional<Finding> unread = request_.read_kernels(file, found.path))
        note_unread(*unread);
    } else {
      look_at_kernels(file, found.path);
    }
    for (FatBinary& fat_binary : file.code.fat_binaries) fat_binary.origins.clear();  // Frees them.
  }

  void look_at_kernels(CodeFile& file, const std::string& path) {
    const bool only_lists = request_.destinations.hosts.empty();
    const Hosts hosts = only_lists ? own_gpus(file.code) : nvidias_;
    if (const std::optional<Finding> unread =
            look_at_own_kernels(file, path, hosts, [&] { announce_(file.path); }))
      note_unread(*unread);
    if (!only_lists || file.kernels.empty()) return;
    hollow_files_.push_back(file.path);
    hollow_on_own_gpus_.insert(hollow_on_own_gpus_.end(), file.kernels.begin(), file.kernels.end());
  }

  void note_unread(const Finding& finding) {
    if (finding.severity == Severity::error) add(facts_->remarks, finding);  // Bad input.
    facts_->loose.faults.push_back({Effect::unread, finding, {}, "not everything could be read"});
  }

  // The loader finds libraries from where a file lies, which for a packed file is not known yet.
  void note_unfollowed_archives(const Named& named) {
    std::size_t packed = 0;
    for (std::size_t i = named.first; i < named.end; ++i) packed += seen_[i].path.empty() ? 1U : 0U;
    if (packed == 0) return;
    const Finding finding = make_finding(
        Code::file_unreadable,
        format("--deps does not follow files inside archives, so it passed over {} in {}",
               {counted(static_cast<std::int64_t>(packed), "binary file"), named.path}),
        "Install or unpack the archive, and check the result.");
    // A build folder may hold its own package beside the files that were followed.
    if (packed < named.end - named.first) {
      add(facts_->remarks, finding);
    } else {
      facts_->loose.faults.push_back(
          {Effect::unread, finding, named.path,
           format("the libraries that {} needs were not checked", {named.path})});
    }
  }

  [[nodiscard]] bool is_in_named_folder(const Package& package) const {
    return std::any_of(named_.begin(), named_.end(), [&package](const Named& named) {
      return is_installed_below(package, named.real_folder);
    });
  }

  // A part of a package says nothing about the whole.
  [[nodiscard]] bool was_read_whole(const Package& package) const {
    return package.in_archive || is_in_named_folder(package) ||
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
    for (const Seen& seen : seen_) {
      const Package* owner = seen.named ? nullptr : index_.owner(seen.key);
      if (owner && whole.count(owner) == 0) whole[owner] = was_read_whole(*owner);
      if (owner && whole[owner]) {
        CodeFiles& files = package_files_[owner];
        // An installed package's requirements already say which of NVIDIA's libraries it uses.
        if (seen.file && (owner->in_archive || bears_on_package(seen.file->code)))
          files.push_back(seen.file);
        continue;
      }
      if (!seen.path.empty() &&
          (!image_ || seen.file || includes(image_->command().programs, seen.path)))
        loose.push_back(seen.path);
      if (!seen.file) continue;
      const bool stands_alone = seen.named || !seen.file->code.linkage.interpreter.empty();
      facts_->loose.parts.push_back(
          {{seen.file}, stands_alone ? Part::Role::core : Part::Role::library});
    }
    return loose;
  }

  [[nodiscard]] bool follows_whole_loader() const {
    const Destinations& destinations = request_.destinations;
    if (image_) return request_.dependencies || !image_->loader().empty();
    return request_.dependencies ||
           std::any_of(destinations.hosts.begin(), destinations.hosts.end(),
                       [](const Host& host) { return host.machine == this_machine; });
  }

  void follow_libraries(const Strings& paths) {
    is_following_ = true;
    Strings neighbours = paths;
    for (std::size_t i = 0; image_ && i < seen_.size(); ++i) neighbours.push_back(seen_[i].path);
    Dependencies dependencies = find_dependencies(
        paths, neighbours, follows_whole_loader() ? Reach::whole_loader : Reach::own_libraries);
    // A library that is named with its program is still that program's library.
    std::set<std::string> linked;
    for (const LinkedLibrary& library : dependencies.libraries)
      linked.insert(real_path(library.path));
    for (Part& part : facts_->loose.parts) {
      if (linked.count(real_path(part.files[0]->path)) > 0) part.role = Part::Role::library;
    }
    for (const LinkedLibrary& library : dependencies.libraries) {
      const std::size_t before = seen_.size();
      finder_.read_library(library.path);
      if (seen_.size() > before && seen_.back().file)
        facts_->loose.parts.push_back({{seen_.back().file}, library.role});
    }
    // A listing says what files hold, wherever their libraries are.
    if (request_.destinations.hosts.empty() && !request_.dependencies) return;
    std::vector<Fault>& faults = facts_->loose.faults;
    faults.insert(faults.end(), dependencies.faults.begin(), dependencies.faults.end());
    add_all(facts_->remarks, dependencies.remarks);
    for (const auto& [user, cudnn] : dependencies.cudnns) note_gpus_dropped_by(cudnn, user);
  }

  void note_gpus_dropped_by(const Version& cudnn, const std::string& user) {
    for (const Host& host : nvidias_) {
      const Findings findings = check_cudnn_support(cudnn, Gpus{host});
      if (has_error(findings))
        facts_->loose.faults.push_back({Effect::fails,
                                        findings[0],
                                        user,
                                        format("cuDNN {} does not run on it", {cudnn}),
                                        false,
                                        {host}});
    }
  }

  void read_packages() {
    Packages all;
    for (const Package& package : index_.packages()) {
      all.push_back(&package);
      // A compiler's package counts even if it has no binary file.
      if (is_kernel_compiler(package.name) && (package.in_archive || is_in_named_folder(package)))
        package_files_.try_emplace(&package);
      if (package_files_.count(&package) > 0 && !package_files_[&package].empty()) continue;
      if (const std::optional<Fault> fault =
              is_in_named_folder(package) ? lost_large_library(package) : std::nullopt)
        facts_->loose.faults.push_back(*fault);
    }
    facts_->packages = describe_packages(all, package_files_, [this](const PackageCheck& check) {
      return check.package().in_archive &&
             std::any_of(named_.begin(), named_.end(), [&check](const Named& named) {
               return recorded_path(named.path) == check.package().root;
             });
    });
    find_conflicts(
        facts_->packages, all, [this](const std::string& path) { return index_.owner(path); },
        follows_whole_loader() ? variable("BNB_CUDA_VERSION") : "");
    const std::vector<PackageLoading> loadings =
        follows_whole_loader()
            ? check_package_loading(facts_->packages, index_, gpus_of(nvidias_), request_.isolation)
            : std::vector<PackageLoading>();
    check_run_time_compilers(facts_->packages, loadings, index_, nvidias_, packed_compilers_);
  }

  // A framework's CPU build counts as answered, since it has a finding of its own.
  [[nodiscard]] bool has_or_answers_for_gpu_code(const Seen& seen) const {
    const Package* owner = seen.named ? nullptr : index_.owner(seen.key);
    if (package_files_.count(owner) == 0)
      return seen.file && (has_gpu_code(seen.file->code) || !seen.file->code.damage.empty());
    return std::any_of(
        facts_->packages.begin(), facts_->packages.end(), [owner](const PackageCheck& package) {
          return has_member(package, owner) && (package.framework || !package.main.empty() ||
                                                package.built_for == BuiltFor::directml);
        });
  }

  void require_gpu_code() {
    Strings without;
    for (const Named& named : named_) {
      bool has_code = !named.was_read;
      for (std::size_t i = named.first; i < named.end && !has_code; ++i)
        has_code = has_or_answers_for_gpu_code(seen_[i]);
      if (!has_code) without.push_back(named.path);
    }
    if (without.empty()) return;
    const std::string reason = format("there is no GPU code in {}", {list_text(without, 3)});
    facts_->loose.faults.push_back(
        {Effect::fails,
         make_finding(Code::cpu_only_build, reason + ", and --require-gpu-code asks for some",
                      "Build it with CUDA or HIP switched on, or install a build for GPUs. If it "
                      "compiles its kernels at run time, leave that option out."),
         without[0], reason});
  }

  const CheckRequest& request_;
  PackageIndex& index_;
  const BinaryFileFinder::Announce& announce_;
  BinaryFileFinder finder_;
  Hosts nvidias_ = distinct(nvidia_only(request_.destinations.hosts));
  std::unique_ptr<CheckFacts> facts_ = std::make_unique<CheckFacts>();
  std::vector<Named> named_;
  std::vector<Seen> seen_;
  const MountedImage* image_ = nullptr;
  bool is_following_ = false;  ///< What is read now was not named, but is loaded.
  PackageFiles package_files_;
  CompilerReleases packed_compilers_;
  Strings hollow_files_;
  std::vector<KernelsOnGpu> hollow_on_own_gpus_;
};

}  // namespace

CheckReport run_check(const CheckRequest& request, PackageIndex& packages,
                      const BinaryFileFinder::Announce& announce) {
  return Checker(request, packages, announce).run();
}

CheckReport run_image_check(CheckRequest request, const std::string& platform,
                            PackageIndex& packages, const BinaryFileFinder::Announce& announce) {
  std::optional<Image> image;
  try {
    image =
        read_image(request.paths[0], platform_for(platform, request.destinations.hosts), announce);
  } catch (const Error& error) {
    if (error.finding().severity == Severity::error) throw;
    return Checker(request, packages, announce).give_up(error.finding());
  }
  const MountedImage mounted(*image);
  const ContainerStart start = start_container(mounted.start_facts(), request.destinations.hosts);
  request.destinations.hosts = start.hosts;
  for (Host& host : request.destinations.hosts)
    host.library_path_may_change = mounted.command().may_set_library_path;
  request.paths = {"/"};
  return Checker(request, packages, announce).run_on(mounted, start);
}

PlatformChoice platform_for(const std::string& named, const Hosts& hosts) {
  const bool all_agree = std::all_of(hosts.begin(), hosts.end(), [&hosts](const Host& host) {
    return host.processor == hosts[0].processor;
  });
  return {named, all_agree && !hosts.empty() ? platform_of_processor(hosts[0].processor) : ""};
}

}  // namespace gpuprobe::check
