#include "check/binary_files.hpp"

#include <algorithm>
#include "base/os/file.hpp"
#include "binary/libraries.hpp"
#include "check/archive_members.hpp"
#include "gpu/tables/nvidia_libraries.hpp"
#include "images/mounted_image.hpp"
#include "images/rules/deciding_files.hpp"
#include "packages/archive.hpp"
#include "packages/rules/package_parts.hpp"

namespace gpuprobe::check {
namespace {

// A copy that was preallocated and never filled is not just a file of another kind.
bool is_blank_binary(const std::string& name, const std::string& path) {
  std::string start;
  return (has_library_name(name) || has_gpu_code_name(name) || ends_with(name, ".a") ||
          ends_with(name, ".o")) &&
         read_file(path, 64, start) && !start.empty() &&
         start.find_first_not_of('\0') == std::string::npos;
}

}  // namespace

BinaryFileFinder::BinaryFileFinder(PackageIndex& packages, Search search, Visit visit,
                                   Announce announce)
    : packages_(packages),
      search_(search),
      visit_(std::move(visit)),
      announce_(std::move(announce)) {}

void BinaryFileFinder::read_named(const std::string& path) {
  if (!is_directory(path)) {
    try {
      const std::string key = recorded_path(path);
      packages_.read_around(key);
      read_file(path, key, true);
    } catch (const Error& error) {
      add(findings_, error.finding());
    }
    return;
  }
  const std::int64_t read_before = read_;
  const std::size_t findings_before = findings_.size();
  root_ = join_path(real_path(path), "");
  // What was named before may have had its files.
  const auto seen = visited_.lower_bound(root_);
  const bool seen_before = seen != visited_.end() && starts_with(*seen, root_);
  read_environment_at(real_path(path));
  packages_.read_around(real_path(path));
  read_folder(path, real_path(path));
  read_libraries_outside();
  if (!seen_before && read_ == read_before && findings_.size() == findings_before)
    add(findings_, Code::file_unreadable,
        format("{} has no binary file and no archive in it, so nothing was checked", {path}),
        "Name the folder that the build or the installation wrote to.");
}

void BinaryFileFinder::read_library(const std::string& path) {
  const std::string key = recorded_path(path);
  packages_.read_around(key);
  read_found(path, key);
}

void BinaryFileFinder::read_environment_at(const std::string& folder) {
  if (!is_file(join_path(folder, "pyvenv.cfg")) && !is_directory(join_path(folder, "conda-meta")))
    return;
  if (const std::optional<PythonEnvironment> environment = environment_at(folder))
    packages_.read_environment(*environment);
}

// An environment also has editable installs, and the packages that it inherits.
void BinaryFileFinder::read_libraries_outside() {
  Strings paths;
  for (const Package& package : packages_.packages()) {
    if (!is_installed_below(package, root_)) continue;
    for (const PackageFile& file : package.files) {
      if (has_library_name(file.path) && !starts_with(file.path, root_) && is_file(file.path))
        paths.push_back(file.path);
    }
  }
  for (const std::string& path : paths) read_found(path, path);
}

void BinaryFileFinder::read_folder(const std::string& folder, const std::string& key) {
  // Links are followed, because whole environments are made of them, but never out to a parent.
  const std::string real = join_path(key, "");
  if (real != root_ && starts_with(root_, real)) return;
  if (!visited_.insert(real).second) return;
  read_environment_at(key);
  packages_.read_folder(key);
  std::string error;
  for (const std::string& name : list_directory(folder, &error)) {
    if (has_text_name(name) && !is_directory(join_path(folder, name))) continue;
    // CMake's trials of the compiler, and objects whose code is in the build's products.
    if (name == "CMakeFiles") continue;
    const std::string path = join_path(folder, name);
    const FileType type = file_type(path);
    if (mounted_system && counts_only_if_loaded(path, key)) continue;
    if (type == FileType::directory) read_folder(path, real_path(path));
    if (type == FileType::file) read_found(path, join_path(key, name));
  }
  if (!error.empty())
    add(findings_, Code::file_unreadable, format("cannot read {}: {}", {folder, error}),
        "Check its permissions.");
}

bool BinaryFileFinder::counts_only_if_loaded(const std::string& path,
                                             const std::string& folder) const {
  const string_view name = file_name(path);
  if (packages_.owner(join_path(folder, name))) return false;
  const bool is_condas_cache = name == "pkgs" && is_directory(join_path(folder, "conda-meta"));
  // A link is skipped, because the walk comes to its target anyway.
  return is_condas_cache || !link_target(path).empty() || is_passed_over(join_path(folder, name)) ||
         (is_file(path) && (is_nvidias_library(name) || is_driver_library(name) ||
                            has_gpu_code_name(name) || !is_loaded_at_run_time({path, {}})));
}

void BinaryFileFinder::read_found(const std::string& path, const std::string& key) {
  try {
    read_file(path, key, false);
  } catch (const Error& error) {
    add(findings_, Code::file_unreadable, error.what(), error.finding().fix);
  }
}

void BinaryFileFinder::read_file(const std::string& path, const std::string& key, bool named) {
  if (!visited_.insert(real_path(path)).second) return;
  announce_(path);
  BinaryFile file{path, path, key, MountedImage::read_code(path, search_), named};
  const Package* owner = packages_.owner(key);
  // An installed package's archives are its data, and nothing loads those in an image.
  if (!file.code.recognised && !mounted_system && (named || !owner) &&
      (has_archive_name(path) || is_archive_of_software(path) || is_image(path))) {
    read_archive(path, key, named || has_archive_name(path));
    return;
  }
  if (!file.code.recognised && named)
    reject(Code::bad_input,
           format("{} is not an executable, library, object, cubin, PTX file, wheel or archive",
                  {path}),
           "Name one of those, or a folder.");
  const Maker maker = !owner              ? maker_by_place(path)
                      : owner->built_here ? Maker::user
                                          : Maker::package;
  file.code.maker = std::max(file.code.maker, maker);
  offer(std::move(file));
}

void BinaryFileFinder::read_archive(const std::string& path, const std::string& key,
                                    bool is_meant) {
  const std::int64_t read_before = read_;
  const ArchiveContents contents =
      read_archive_members(path, key, packages_, search_, announce_,
                           [this](BinaryFile file) { offer(std::move(file)); });
  if (contents.has_packages) ++read_;
  for (const auto& [name, damage] : contents.damaged)
    add(findings_, Code::file_unreadable,
        format(name == path ? "cannot read the archive {}: {}" : "cannot read {}: {}",
               {name, damage.what}),
        contains(damage.what, "container image")
            ? "Name it, and nothing else, to `gpuprobe check`."
            : "Download it again, or unpack it and check the folder.");
  if (read_ == read_before && contents.damaged.empty() && is_meant)
    add(findings_, Code::file_unreadable,
        format("{} has no binary file and no package in it, so nothing in it was checked", {path}),
        "If it holds sources, build them and check the result.");
}

void BinaryFileFinder::offer(BinaryFile file) {
  if (!file.code.recognised && !is_blank_binary(file.name, file.path)) return;
  if (is_nvidias_library(file_name(file.name))) file.code.maker = Maker::nvidia;
  if (!file.code.recognised)
    file.code.damage = "it holds nothing but zeros where its header should be";
  ++read_;
  visit_(std::move(file));
}

}  // namespace gpuprobe::check
