#include "packages/installed_files.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/mounted_system.hpp"
#include "formats/csv.hpp"
#include "packages/rules/wheel_tags.hpp"

namespace gpuprobe::packages {
namespace {

// Images are slimmed by deleting tests, and by keeping only the compiled form of Python's files.
bool is_gone(const std::string& root, const std::string& name) {
  if (starts_with(name, "../") || contains_any(name, {"/test/", "/tests/", "/include/"}))
    return false;
  const std::string path = join_path(root, name);
  return !is_file(path) && !(ends_with(name, ".py") && is_file(path + "c"));
}

Strings files_that_are_gone(const Package& package) {
  constexpr std::size_t largest = std::size_t{64} << 20U;
  std::string text;
  Strings gone;
  if (package.record.empty() || !read_file(package.record, largest, text)) return gone;
  for (string_view rest = text; !rest.empty(); rest = after(rest, "\n")) {
    const string_view row = rest.substr(0, rest.find('\n'));
    const Strings cells = starts_with(row, "\"")
                              ? split_csv_row(row, ',').value_or(Strings())
                              : Strings{std::string(row.substr(0, row.find(',')))};
    if (!cells.empty() && (ends_with(cells[0], ".py") || has_library_name(cells[0])) &&
        is_gone(package.root, cells[0]))
      gone.push_back(cells[0]);
  }
  return gone;
}

bool stops_the_import(const std::string& name) {
  const Strings parts = split(name, "/");
  return parts.size() == 2 && parts[0] != "nvidia" &&
         (parts[1] == "__init__.py" || contains_any(parts[1], {".cpython-", ".abi3.", ".pyd"}));
}

void note_files_that_are_gone(PackageCheck& check, const Package& package) {
  Strings gone = files_that_are_gone(package);
  const auto is_reported = [&](const std::string& name) {
    return std::any_of(check.files.begin(), check.files.end(), [&](const CodeFile* file) {
      return file->path == join_path(package.root, name);
    });
  };
  gone.erase(std::remove_if(gone.begin(), gone.end(), is_reported), gone.end());
  if (gone.empty()) return;
  const bool is_fatal =
      std::stable_partition(gone.begin(), gone.end(), stops_the_import) != gone.begin();
  const std::string label = package_label(package);
  check.faults.push_back(
      {is_fatal ? Effect::fails : Effect::doubt,
       make_finding(
           Code::file_damaged,
           format("{} has lost {}. Uninstalling a package that had the same files does that",
                  {label, list_text(gone, 2)}),
           format("Run: {}", {reinstall_command(package)})),
       label, format("files of {} are gone", {label})});
}

// conda's packages have none, but their extensions' names say the same.
Strings tags_of(const Package& package) {
  Strings tags = package.tags;
  for (std::size_t i = 0; package.tags.empty() && i < package.files.size(); ++i) {
    const string_view release = until(after(file_name(package.files[i].path), ".cpython-"), "-");
    if (!release.empty() && ends_with(package.files[i].path, ".so"))
      append_once(tags, format("cp{}-cp{}-any", {release, release}));
  }
  return tags;
}

void note_other_python(PackageCheck& check, const Package& package,
                       const PythonEnvironment& environment) {
  const Strings tags = tags_of(package);
  const WheelTaker taker{environment.abi, on_windows ? "win" : "linux", system_processor()};
  if (tags.empty() || std::any_of(tags.begin(), tags.end(), [&taker](const std::string& tag) {
        return takes_tag(taker, tag);
      }))
    return;
  const std::string label = package_label(package);
  const bool is_own = starts_with(package.root, environment.prefix);
  check.faults.push_back(
      {Effect::fails,
       make_finding(Code::other_python,
                    format("{} in {} is built for {}, but this Python takes {}",
                           {label, package.root, tags[0],
                            trim(format("{} on {}", {environment.abi, system_processor()}))}),
                    is_own
                        ? format("Run: {}", {reinstall_command(package)})
                        : "Take that folder off PYTHONPATH, or out of the .pth file that adds it."),
       label, label + " is built for another Python"});
}

// A Dockerfile may copy packages from another stage to where the last stage has no Python for them.
void note_no_python_in_image(PackageCheck& check, const PythonEnvironment& environment) {
  const std::string& root = check.package().root;
  const std::string label = package_label(check.package());
  if (environment.fault) {
    check.faults.push_back({Effect::fails, *environment.fault, label, "its Python is gone"});
    return;
  }
  const bool is_debians =
      ends_with(root, "/dist-packages") && !find_program(file_name(parent_path(root))).empty();
  if (!ends_with(root, "-packages") || is_debians ||
      (!environment.python.empty() && includes(environment.folders, root)))
    return;
  check.faults.push_back(
      {Effect::doubt,
       make_finding(Code::other_python,
                    format("no Python of the image imports from {}, where {} is", {root, label}),
                    "Install it with the image's own Python, or put that folder on PYTHONPATH."),
       label, format("no Python imports {}", {label})});
}

}  // namespace

std::optional<Fault> lost_large_library(const Package& package) {
  constexpr std::int64_t enough_for_kernels = std::int64_t{16} << 20U;
  if (package.in_archive) return {};
  for (const PackageFile& file : package.files) {
    if (file.size < Number(enough_for_kernels) || !has_library_name(file.path) ||
        file_status(file.path).value_or(FileStatus()).size > 0)
      continue;
    const std::string label = package_label(package);
    return Fault{
        Effect::doubt,
        make_finding(Code::file_damaged,
                     format("{} has lost {}, which may have held its kernels", {label, file.path}),
                     format("Run: {}", {reinstall_command(package)})),
        label, format("files of {} are gone", {label})};
  }
  return {};
}

void check_installed_files(PackageCheck& check, const PythonEnvironment& environment) {
  if (mounted_system) note_no_python_in_image(check, environment);
  for (const Package* member : check.members) {
    note_other_python(check, *member, environment);
    note_files_that_are_gone(check, *member);
  }
}

}  // namespace gpuprobe::packages
