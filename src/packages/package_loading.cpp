#include "packages/package_loading.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/mounted_system.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "loader/load_order.hpp"
#include "loader/loaded.hpp"
#include "packages/embedded_texts.hpp"
#include "packages/installed_files.hpp"
#include "packages/rules/package_conflicts.hpp"
#include "packages/rules/versions.hpp"

namespace gpuprobe::packages {
namespace {

constexpr const char* through_python = "an import that has loaded it before";

using Libraries = std::map<std::string, FoundLibrary>;

// conda's Python has an RPATH, which serves all that it loads.
std::string interpreter_of(const Package& package) {
  const std::string path = join_path(package.home, "bin/python3");
  return is_file(path) ? real_path(path) : "";
}

// The libraries that the whole of a package depends on, among those that `path` has the names of.
Strings essential_libraries_named_in(const std::string& path) {
  Strings names;
  for (const std::string& name : embedded_texts(path, EmbeddedText::cuda_libraries)) {
    if (is_essential_library(library_stem(name)) && parse_number(after(name, ".so.")))
      names.push_back(name);
  }
  return names;
}

// Whether a symbol takes or gives a string of libstdc++'s newer ABI. Empty when it does not show.
std::optional<bool> names_newer_string(string_view symbol) {
  if (!starts_with(symbol, "_Z")) return {};
  if (contains(symbol, "cxx11")) return true;
  return contains(symbol, "Ss") ? std::optional(false) : std::nullopt;
}

bool uses_newer_strings(const Symbols& library) {
  int newer = 0;
  for (const Symbols::Need& need : library.needed) {
    if (starts_with(need.name, "_ZNSt7__cxx1112basic_string")) ++newer;
    if (starts_with(need.name, "_ZNSs")) --newer;
  }
  return newer > 0;
}

class PackageLoader {
 public:
  PackageLoader(const std::vector<PackageCheck>& checks, const PackageIndex& index,
                const Isolation& isolation)
      : checks_(checks), index_(index), isolation_(isolation) {
    for (const Package& package : index.packages()) {
      if (starts_with(package.name, "nvidia-") || framework_installed_as(package.name))
        shared_.push_back(&package);
    }
    for (const PackageCheck& check : checks) {
      if (check.framework) installed_frameworks_.emplace_back(check.framework->module);
    }
  }

  // `earlier` has the loadings of the frameworks, which come first.
  PackageLoading load(const PackageCheck& check, const std::vector<PackageLoading>& earlier) {
    PackageLoading first = load_file(check, check.entry()->path, earlier);
    // A package may have a library for each release of what it links, as torchcodec has for FFmpeg.
    const auto without_numbers = [](const CodeFile* file) {
      return join(split(file_name(file->path), "0123456789"), "");
    };
    for (const CodeFile* other : check.files) {
      if (!lacks_library(first) || other == check.entry() || toolkit_in_name(*other) ||
          without_numbers(other) != without_numbers(check.entry()))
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
    const std::set<std::string> imported = take_imported_frameworks(check, earlier);
    const Libraries in_wheels = offer_libraries(check);
    reader_.host = interpreter_of(check.package());
    PackageLoading loading;
    loading.installed_frameworks = installed_frameworks_;
    Strings opened;
    if (!read_linkage(main).for_windows) {
      opened = libraries_opened_by_name(check);
      if (!check.framework && !check.main.empty())
        loading.named_and_missing = named_and_missing(check, main);
      if (check.framework && string_view(check.framework->opens_by_name) == "*")
        opened = named_and_missing(check, main);
    }
    loading.order = reader_.read(main, opened, check.framework ? check.framework->opener : "");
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
    describe_libraries(check, in_wheels, loading);
    return loading;
  }

  // Of a library that it names in several releases, one is enough.
  [[nodiscard]] Strings named_and_missing(const PackageCheck& check,
                                          const std::string& main) const {
    if (check.built_for != BuiltFor::cuda || check.main[0]->code.maker == Maker::nvidia) return {};
    const LoadingFile host(reader_.host, nullptr);
    const LoadingFile user(main, &host);
    Strings names = essential_libraries_named_in(main);
    Strings found;
    for (const std::string& name : names) {
      if (!reader_.copies(name, user).empty()) found.push_back(library_stem(name));
    }
    names.erase(std::remove_if(
                    names.begin(), names.end(),
                    [&](const std::string& name) { return includes(found, library_stem(name)); }),
                names.end());
    return names;
  }

  void add_libraries(Libraries& libraries, const Package& package) {
    if (package.kind == Package::Kind::conda)
      return;  // Its libraries have an RPATH for each other.
    const auto [place, is_new] = libraries_of_.try_emplace(&package);
    for (std::size_t i = 0; is_new && i < package.files.size(); ++i) {
      const std::string& path = package.files[i].path;
      if (has_library_name(path) && !contains(path, "/stubs/") && is_file(path))
        place->second.try_emplace(std::string(file_name(path)), FoundLibrary{path, through_python});
    }
    libraries.insert(place->second.begin(), place->second.end());
  }

  // Packages load libraries from other wheels by their paths. Gives all that those wheels have.
  Libraries offer_libraries(const PackageCheck& check) {
    Libraries own;
    for (const Package* part : check.members) add_libraries(own, *part);
    Libraries in_wheels = own;
    for (const Need& need : check.needs) {
      if (need.installed) add_libraries(in_wheels, *need.installed);
    }
    for (const Package* package : shared_) {
      if (package->home == check.package().home) add_libraries(in_wheels, *package);
    }
    const WheelLoading rule = check.framework ? check.framework->wheels : WheelLoading();
    const bool has_last_resort = satisfies(check.package().version, rule.last_resort_in);
    reader_.perhaps_loaded = has_last_resort ? in_wheels : own;
    if (rule.first[0] && satisfies(check.package().version, rule.first_in)) {
      for (const auto& [name, found] : in_wheels) {
        if (is_nvidias_library(name) && is_listed(library_stem(name), rule.first))
          reader_.already_loaded.try_emplace(name, found);
      }
    }
    if (has_last_resort && check.framework && check.framework->searches_cuda_home)
      offer_cuda_home();
    return in_wheels;
  }

  void offer_cuda_home() {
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
      const Framework* framework = checks_[i].framework;
      if (!framework) break;  // They come first.
      if (!needs_package(check, &checks_[i].package()) &&
          !(check.framework && is_listed(framework->module, check.framework->imports)))
        continue;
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

  void describe_libraries(const PackageCheck& check, const Libraries& in_wheels,
                          PackageLoading& loading) {
    for (const LoadedFile& file : loading.order.files) {
      const Package* owner = index_.owner(recorded_path(file.found.path));
      const std::string stem = library_stem(file_name(file.found.path));
      if (owner && !has_member(check, owner) && framework_installed_as(owner->name) &&
          !loading.linked_framework) {
        loading.linked_framework = owner;
        compare_string_abis(loading, file.found.path);
      }
      if (stem == "cudnn") look_for_cudnns_parts(file.found.path, in_wheels, loading);
      loading.needs_preload |=
          file.found.through == through_python && owner && !has_member(check, owner);
      if (is_one_of(stem, {"cudnn", "nccl", "cublas"}))
        loading.libraries.push_back(
            {stem, file.found, version_of(stem, file.found.path, owner), owner});
    }
    for (const MissingLibrary& missing : loading.order.missing) {
      if (const auto there = in_wheels.find(missing.name); there != in_wheels.end()) {
        loading.out_of_reach[missing.name] = there->second.path;
        continue;
      }
      for (const auto& [name, found] : in_wheels) {
        if (contains(name, ".so.") && until(name, ".") == until(missing.name, ".") &&
            !is_driver_library(name))
          append_once(loading.other_versions, name);
      }
    }
  }

  void compare_string_abis(PackageLoading& loading, const std::string& of_framework) {
    const Symbols* symbols = loading.faults.empty() ? nullptr : reader_.symbols(of_framework);
    if (!symbols) return;
    const std::optional<bool> other = !uses_newer_strings(*symbols);
    for (const SymbolFault& fault : loading.faults) {
      for (const std::string& symbol : fault.symbols)
        loading.has_other_string_abi |= names_newer_string(symbol) == other;
    }
  }

  // libcudnn is only a front, which opens these by name at the first convolution.
  void look_for_cudnns_parts(const std::string& front, const Libraries& in_wheels,
                             PackageLoading& loading) const {
    const LoadingFile core(loading.order.files[0].found.path, nullptr);
    const LoadingFile opener(front, &core);
    for (const std::string& text : embedded_texts(front, EmbeddedText::cudnn_parts)) {
      const std::string name =
          format("{}.so.{}", {until(text, "."), version_in_file_name(front).major});
      if (!is_one_of(library_stem(name), {"cudnn_graph", "cudnn_ops", "cudnn_cnn",
                                          "cudnn_ops_infer", "cudnn_cnn_infer"}) ||
          !reader_.copies(name, opener).empty())
        continue;
      append_once(loading.missing_cudnn_parts, name);
      if (const auto there = in_wheels.find(name); there != in_wheels.end())
        loading.out_of_reach[name] = there->second.path;
    }
  }

  // Only a library from outside the environment is loaded, in a child, to ask it.
  [[nodiscard]] Version version_of(const std::string& stem, const std::string& path,
                                   const Package* owner) const {
    if (owner && library_in_package(owner->name) == stem) return first_version(owner->version);
    const Version named = version_in_file_name(path);
    if (owner || mounted_system || named.minor >= 0 || stem != cudnn_kind.stem)
      return named.minor >= 0 ? named : Version();
    return ask_library(cudnn_kind, path, isolation_).version;
  }

  const std::vector<PackageCheck>& checks_;
  const PackageIndex& index_;
  const Isolation& isolation_;
  Packages shared_;  ///< Those whose libraries any package may load.
  Strings installed_frameworks_;
  std::map<const Package*, Libraries> libraries_of_;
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
            format("Run: {}", {reinstall_command(check)}));
    }
    const bool counts = check.role == PackageCheck::Role::leading && !check.package().in_archive;
    if (counts) {
      check_installed_files(check, index.environment_of(check.package()));
      check_requirements(check);
    }
    const bool loads = counts && check.entry() && has_library_name(check.entry()->path);
    loadings.push_back(loads ? loader.load(check, loadings) : PackageLoading());
    if (!loads) continue;
    add_all(check.installation, explain_loading(check, loadings.back(), gpus));
    for (Fault& fault : faults_after_loading(check, loadings.back()))
      check.faults.push_back(std::move(fault));
  }
  return loadings;
}

}  // namespace gpuprobe::packages
