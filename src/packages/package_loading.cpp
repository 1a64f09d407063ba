#include "packages/package_loading.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/load_order.hpp"
#include "loader/loaded.hpp"

namespace gpuprobe::packages {
namespace {

constexpr const char* through_python = "the packages' own Python code";

// conda's Python has an RPATH, which serves all that it loads.
std::string interpreter_of(const Package& package) {
  for (const char* way : {"bin/python3", "../../../bin/python3"}) {
    if (const std::string path = join_path(package.root, way); is_file(path))
      return real_path(path);
  }
  return {};
}

class PackageLoader {
 public:
  PackageLoader(const std::vector<PackageCheck>& checks, const PackageIndex& index,
                const Isolation& isolation)
      : checks_(checks), index_(index), isolation_(isolation) {}

  // `earlier` has the loadings of the frameworks, which come first.
  PackageLoading load(const PackageCheck& check, const std::vector<PackageLoading>& earlier) {
    PackageLoading first = load_file(check, check.main[0]->path, earlier);
    // A package may have a library for each release of what it links, as torchcodec has for FFmpeg.
    const auto without_numbers = [](const CodeFile* file) {
      return join(split(file_name(file->path), "0123456789"), "");
    };
    for (const CodeFile* other : check.files) {
      if (!lacks_library(first) || other == check.main[0] || toolkit_in_name(*other) ||
          without_numbers(other) != without_numbers(check.main[0]))
        continue;
      if (PackageLoading loading = load_file(check, other->path, earlier); !lacks_library(loading))
        return loading;
    }
    return first;
  }

 private:
  static bool lacks_library(const PackageLoading& loading) {
    return std::any_of(
        loading.order.missing.begin(), loading.order.missing.end(),
        [](const MissingLibrary& missing) { return !is_driver_library(missing.name); });
  }

  PackageLoading load_file(const PackageCheck& check, const std::string& main,
                           const std::vector<PackageLoading>& earlier) {
    offer_libraries(check);
    const std::set<std::string> imported = take_imported_frameworks(check, earlier);
    reader_.host = interpreter_of(check.package());
    PackageLoading loading;
    for (const PackageCheck& other : checks_) {
      if (other.framework) loading.installed_frameworks.emplace_back(other.framework->module);
    }
    loading.order = reader_.read(
        main, read_linkage(main).for_windows ? Strings() : libraries_opened_by_name(check));
    const auto is_frameworks_trouble = [&imported](const std::string& path) {
      return imported.count(real_path(path)) > 0;
    };
    for (SymbolFault& fault : find_symbol_faults(
             loading.order, [this](const std::string& path) { return reader_.symbols(path); })) {
      if (!is_frameworks_trouble(fault.needed_by)) loading.faults.push_back(std::move(fault));
    }
    std::vector<MissingLibrary>& missing = loading.order.missing;
    missing.erase(std::remove_if(missing.begin(), missing.end(),
                                 [&](const MissingLibrary& library) {
                                   return is_frameworks_trouble(library.needed_by) ||
                                          is_pythons_dll(library.name) ||
                                          frameworks_miss_.count(library.name) > 0;
                                 }),
                  missing.end());
    describe_libraries(check, loading);
    return loading;
  }

  void offer(const Package& package) {
    if (package.kind == Package::Kind::conda)
      return;  // Its libraries have an RPATH for each other.
    for (const PackageFile& file : package.files) {
      if (has_library_name(file.path) && !contains(file.path, "/stubs/") && is_file(file.path))
        reader_.perhaps_loaded.try_emplace(std::string(file_name(file.path)),
                                           FoundLibrary{file.path, through_python});
    }
  }

  // Packages load libraries from other wheels by their paths, before the loader would miss them.
  void offer_libraries(const PackageCheck& check) {
    reader_.perhaps_loaded.clear();
    for (const Package* part : check.members) offer(*part);
    for (const Need& need : check.needs) {
      if (need.installed) offer(*need.installed);
    }
    for (const Package& package : index_.packages()) {
      if (package.home == check.package().home &&
          (starts_with(package.name, "nvidia-") || framework_installed_as(package.name)))
        offer(package);
    }
    if (!check.framework || !check.framework->searches_cuda_home) return;
    for (const std::string& root :
         {variable("CUDA_HOME"), variable("CUDA_PATH"), std::string("/usr/local/cuda")}) {
      for (const std::string& name :
           root.empty() ? Strings() : list_directory(join_path(root, "lib64")))
        reader_.perhaps_loaded.try_emplace(
            name, FoundLibrary{format("{}/lib64/{}", {root, name}), "CUDA_HOME"});
    }
  }

  // An extension is imported after its framework. Gives the real paths of what that has loaded.
  std::set<std::string> take_imported_frameworks(const PackageCheck& check,
                                                 const std::vector<PackageLoading>& earlier) {
    std::set<std::string> paths;
    reader_.already_loaded.clear();
    frameworks_miss_.clear();
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      if (!checks_[i].framework || !needs_package(check, &checks_[i].package())) continue;
      for (const MissingLibrary& missing : earlier[i].order.missing)
        frameworks_miss_.insert(missing.name);
      for (const LoadedFile& file : earlier[i].order.files) {
        paths.insert(real_path(file.found.path));
        for (const std::string& name : file.names)
          reader_.already_loaded.try_emplace(name, file.found);
      }
    }
    return paths;
  }

  void describe_libraries(const PackageCheck& check, PackageLoading& loading) const {
    for (const LoadedFile& file : loading.order.files) {
      const Package* owner = index_.owner(recorded_path(file.found.path));
      const std::string stem = library_stem(file_name(file.found.path));
      if (owner && !has_member(check, owner) && framework_installed_as(owner->name))
        loading.linked_framework = owner;
      loading.needs_preload |=
          file.found.through == through_python && owner && !has_member(check, owner);
      if (is_one_of(stem, {"cudnn", "nccl", "cublas"}))
        loading.libraries.push_back(
            {stem, file.found, version_of(stem, file.found.path, owner), owner});
    }
    for (const MissingLibrary& missing : loading.order.missing) {
      for (const auto& [name, found] : reader_.perhaps_loaded) {
        if (contains(name, ".so.") && until(name, ".") == until(missing.name, ".") &&
            !is_driver_library(name))
          append_once(loading.other_versions, name);
      }
    }
  }

  // Only a library from outside the environment is loaded, in a child, to ask it.
  [[nodiscard]] Version version_of(const std::string& stem, const std::string& path,
                                   const Package* owner) const {
    if (owner && library_in_package(owner->name) == stem) return first_version(owner->version);
    const Version named = version_in_file_name(path);
    if (owner || named.minor >= 0 || stem != cudnn_kind.stem)
      return named.minor >= 0 ? named : Version();
    return ask_library(cudnn_kind, path, isolation_).version;
  }

  const std::vector<PackageCheck>& checks_;
  const PackageIndex& index_;
  const Isolation& isolation_;
  LoadOrderReader reader_;
  std::set<std::string> frameworks_miss_;
};

}  // namespace

std::vector<PackageLoading> check_package_loading(std::vector<PackageCheck>& checks,
                                                  const PackageIndex& index, const Gpus& gpus,
                                                  const Isolation& isolation) {
  PackageLoader loader(checks, index, isolation);
  std::vector<PackageLoading> loadings;
  for (PackageCheck& check : checks) {
    for (const CodeFile* file : check.package().in_archive ? CodeFiles() : check.files) {
      if (!file->code.damage.empty() && has_library_name(file->path) &&
          is_loaded_at_run_time(*file))
        add(check.installation, Severity::error, Code::file_damaged,
            format("{} cannot be judged: {}", {file->path, file->code.damage}),
            format("Run: {}", {reinstall_command(check.package())}));
    }
    const bool loads = check.role == PackageCheck::Role::leading && !check.main.empty() &&
                       !check.package().in_archive && has_library_name(check.main[0]->path);
    loadings.push_back(loads ? loader.load(check, loadings) : PackageLoading());
    if (loads) add_all(check.installation, explain_loading(check, loadings.back(), gpus));
  }
  return loadings;
}

}  // namespace gpuprobe::packages
