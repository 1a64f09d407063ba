#include "packages/package_index.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/mounted_system.hpp"
#include "packages/frameworks.hpp"
#include "packages/package_metadata.hpp"
#include "packages/source_trees.hpp"

namespace gpuprobe::packages {
namespace {

std::string read_metadata_file(const std::string& path) {
  constexpr std::size_t largest = std::size_t{64} << 20U;
  std::string text;
  return is_file(path) && read_file(path, largest, text) ? text : std::string();
}

// An environment's wheels are in <prefix>/lib/python3.x/site-packages or
// <prefix>/Lib/site-packages.
std::string home_of(const std::string& site_packages) {
  if (!ends_with(site_packages, "-packages")) return site_packages;
  const std::string above = parent_path(site_packages);
  return parent_path(starts_with(file_name(above), "python") ? parent_path(above) : above);
}

constexpr const char* this_system = on_windows ? "windows" : "linux";

Package read_wheel(const std::string& info_folder, const PackageIndex::TextSource& text_of) {
  Package package;
  package.root = parent_path(info_folder);
  package.home = home_of(package.root);
  read_wheel_metadata(package, text_of(join_path(info_folder, "METADATA")), this_system);
  const std::string record = text_of(join_path(info_folder, "RECORD"));
  read_wheel_record(package, record);
  // conda's builds leave these files too, and list the package themselves.
  if (starts_with(text_of(join_path(info_folder, "INSTALLER")), "conda")) return package;
  package.record = join_path(info_folder, "RECORD");
  read_wheel_tags(package, text_of(join_path(info_folder, "WHEEL")));
  const std::string source = text_of(join_path(info_folder, "direct_url.json"));
  package.built_here = contains(source, "\"dir_info\"");
  if (contains(join(split(source, " "), ""), "\"editable\":true"))
    add_editable_libraries(package, record,
                           split(text_of(join_path(info_folder, "top_level.txt")), "\r\n"));
  return package;
}

// What `setup.py develop` and some of Debian's packages leave.
Package read_egg(const std::string& info_folder) {
  const auto text_of = [&](const char* name) {
    return read_metadata_file(join_path(info_folder, name));
  };
  Package package;
  package.root = parent_path(info_folder);
  package.built_here = !ends_with(package.root, "-packages");
  read_wheel_metadata(package, text_of("PKG-INFO"), this_system);
  if (package.dependencies.empty()) read_egg_requirements(package, text_of("requires.txt"));
  for (const std::string& module : split(text_of("top_level.txt"), "\r\n"))
    add_libraries_of_module(package, join_path(package.root, module));
  return package;
}

}  // namespace

std::string recorded_path(const std::string& path) {
  return join_path(real_path(parent_path(path)), file_name(path));
}

bool is_package_metadata(string_view path) {
  return ends_with(path, ".dist-info/METADATA") || ends_with(path, ".dist-info/RECORD") ||
         path == "info/index.json" || ends_with(path, torch_version_file) ||
         ends_with(path, torch_builds_file) || ends_with(path, triton_compiler_file);
}

void PackageIndex::read_environment(const PythonEnvironment& environment) {
  const std::size_t first = packages_.size();
  std::set<std::string> earlier;
  for (const std::string& folder : environment.folders)
    read_installed(folder, environment, earlier);
  // For conda-meta, which may be that of an environment that this one inherits from.
  read_installed(environment.prefix, environment, earlier);
  for (const std::string& folder : environment.folders) {
    if (is_directory(join_path(home_of(folder), "conda-meta")))
      read_installed(home_of(folder), environment, earlier);
  }
  add_unlisted_frameworks(environment, first);
}

void PackageIndex::read_folder(const std::string& folder) {
  if (folders_.count(folder) > 0) return;
  PythonEnvironment environment;
  if (ends_with(folder, "-packages"))
    environment = environment_at(home_of(folder)).value_or(PythonEnvironment());
  environment.prefix = home_of(folder);
  std::set<std::string> earlier;
  read_installed(folder, environment, earlier);
}

void PackageIndex::read_installed(const std::string& folder, const PythonEnvironment& environment,
                                  std::set<std::string>& earlier) {
  if (folder.empty() || !folders_.insert(folder).second) return;
  const bool is_searched = includes(environment.folders, folder);
  std::set<std::string> names;
  for (const std::string& name : list_directory(folder)) {
    const std::string path = join_path(folder, name);
    for (const std::string& record : name == "conda-meta" ? list_directory(path) : Strings()) {
      Package* package =
          ends_with(record, ".json")
              ? add_conda_package(folder, join_path(path, record), read_metadata_file)
              : nullptr;
      if (!package) continue;
      package->installer.place = folder;
      package->home = environment.prefix;
    }
    const bool is_wheel = ends_with(name, ".dist-info");
    if (!is_wheel && !(is_searched && ends_with(name, ".egg-info"))) continue;
    Package package = is_wheel ? read_wheel(path, read_metadata_file) : read_egg(path);
    if (package.name.empty() && is_wheel) report_damage(path);
    if (package.name.empty() || earlier.count(package.name) > 0) continue;
    if (!names.insert(package.name).second && !is_wheel) continue;
    package.home = environment.prefix;
    package.installer = environment.installer;
    environments_.try_emplace(environment.prefix, environment);
    keep(std::move(package), read_metadata_file);
  }
  earlier.merge(names);
}

// A framework that was built from sources may be on the path without any metadata.
void PackageIndex::add_unlisted_frameworks(const PythonEnvironment& environment,
                                           std::size_t first) {
  std::set<const Framework*> listed;
  for (std::size_t i = first; i < packages_.size(); ++i)
    listed.insert(framework_installed_as(packages_[i].name));
  for (const Framework& framework : frameworks) {
    for (const std::string& folder : environment.folders) {
      const std::string module = join_path(folder, framework.module);
      if (listed.count(&framework) > 0 || !is_file(join_path(module, "__init__.py"))) continue;
      listed.insert(&framework);
      Package package;
      package.name = until(framework.distributions, " ");
      package.root = folder;
      package.home = environment.prefix;
      package.installer = environment.installer;
      package.built_here = true;
      add_libraries_of_module(package, module);
      if (package.files.empty() || !owner(package.files[0].path))
        keep(std::move(package), read_metadata_file);
    }
  }
}

void PackageIndex::read_around(const std::string& path) {
  for (std::string folder = path; parent_path(folder) != folder && !folder.empty();
       folder = parent_path(folder)) {
    if (ends_with(folder, "-packages") || is_directory(join_path(folder, "conda-meta")))
      read_folder(folder);
  }
}

Package* PackageIndex::add_wheel(const std::string& info_folder, const TextSource& text_of) {
  Package package = read_wheel(info_folder, text_of);
  if (!package.name.empty()) return &keep(std::move(package), text_of);
  report_damage(info_folder);
  return nullptr;
}

Package* PackageIndex::add_conda_package(const std::string& root, const std::string& record,
                                         const TextSource& text_of) {
  Package package;
  package.root = package.home = root;
  package.installer.tool = Installer::Tool::conda;
  if (read_conda_record(package, text_of(record))) return &keep(std::move(package), text_of);
  report_damage(record);
  return nullptr;
}

Package& PackageIndex::keep(Package package, const TextSource& text_of) {
  if (package.name == "torch") {
    read_torch_version(package, text_of(join_path(package.root, torch_version_file)));
    read_torch_builds(package, text_of(join_path(package.root, torch_builds_file)),
                      system_processor());
  }
  if (is_triton(package.name))
    read_triton_compiler(package, text_of(join_path(package.root, triton_compiler_file)));
  Package& kept = packages_.emplace_back(std::move(package));
  for (const PackageFile& file : kept.files) {
    const auto [place, is_new] = owners_.try_emplace(file.path, &kept);
    if (!is_new && file.size == file_status(file.path).value_or(FileStatus()).size)
      place->second = &kept;
  }
  return kept;
}

void PackageIndex::give_whole_root(Package& package, const std::string& home) {
  package.home = home;
  package.in_archive = true;
  archives_[package.root + "/"] = &package;
}

const Package* PackageIndex::owner(const std::string& path) const {
  if (const auto found = owners_.find(path); found != owners_.end()) return found->second;
  auto archive = archives_.upper_bound(path);
  return archive != archives_.begin() && starts_with(path, (--archive)->first) ? archive->second
                                                                               : nullptr;
}

const PythonEnvironment& PackageIndex::environment_of(const Package& package) const {
  static const PythonEnvironment unknown;
  const auto found = environments_.find(package.home);
  return found == environments_.end() ? unknown : found->second;
}

void PackageIndex::report_damage(const std::string& path) {
  add(findings_, Code::file_damaged,
      format("the package's metadata in {} is missing or damaged", {path}),
      "Install the package again, or delete what is left of it.");
}

}  // namespace gpuprobe::packages
