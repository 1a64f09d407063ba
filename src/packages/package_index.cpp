#include "packages/package_index.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "packages/package_metadata.hpp"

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

}  // namespace

std::string recorded_path(const std::string& path) {
  return join_path(real_path(parent_path(path)), file_name(path));
}

bool is_package_metadata(string_view path) {
  return ends_with(path, ".dist-info/METADATA") || ends_with(path, ".dist-info/RECORD") ||
         path == "info/index.json" || ends_with(path, torch_version_file) ||
         ends_with(path, torch_builds_file);
}

void PackageIndex::read_folder(const std::string& folder) {
  if (!folders_.insert(folder).second) return;
  for (const std::string& name : list_directory(folder)) {
    const std::string path = join_path(folder, name);
    if (ends_with(name, ".dist-info")) add_wheel(path, read_metadata_file);
    if (name != "conda-meta") continue;
    for (const std::string& record : list_directory(path)) {
      if (ends_with(record, ".json"))
        add_conda_package(folder, join_path(path, record), read_metadata_file);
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
  Package package;
  package.root = parent_path(info_folder);
  package.home = home_of(package.root);
  read_wheel_metadata(package, text_of(join_path(info_folder, "METADATA")),
                      on_windows ? "windows" : "linux");
  if (package.name.empty()) {
    report_damage(info_folder);
    return nullptr;
  }
  read_wheel_record(package, text_of(join_path(info_folder, "RECORD")));
  // conda's builds leave such a file too, and list the package themselves.
  package.built_here =
      contains(text_of(join_path(info_folder, "direct_url.json")), "\"dir_info\"") &&
      !starts_with(text_of(join_path(info_folder, "INSTALLER")), "conda");
  return &keep(std::move(package), text_of);
}

Package* PackageIndex::add_conda_package(const std::string& root, const std::string& record,
                                         const TextSource& text_of) {
  Package package;
  package.root = package.home = root;
  if (read_conda_record(package, text_of(record))) return &keep(std::move(package), text_of);
  report_damage(record);
  return nullptr;
}

Package& PackageIndex::keep(Package package, const TextSource& text_of) {
  if (package.name == "torch") {
    read_torch_version(package, text_of(join_path(package.root, torch_version_file)));
    read_torch_builds(package, text_of(join_path(package.root, torch_builds_file)), host_processor);
  }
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

void PackageIndex::join_homes() {
  for (Package& package : packages_) package.home.clear();
}

const Package* PackageIndex::owner(const std::string& path) const {
  if (const auto found = owners_.find(path); found != owners_.end()) return found->second;
  auto archive = archives_.upper_bound(path);
  return archive != archives_.begin() && starts_with(path, (--archive)->first) ? archive->second
                                                                               : nullptr;
}

void PackageIndex::report_damage(const std::string& path) {
  add(findings_, Code::file_damaged,
      format("the package's metadata in {} is missing or damaged", {path}),
      "Install the package again, or delete what is left of it.");
}

}  // namespace gpuprobe::packages
