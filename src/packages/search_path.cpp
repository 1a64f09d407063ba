#include "packages/search_path.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::packages {
namespace {

// "3.12" for python3.12, and "3.13t" for python3.13t.
std::string release_in_name(string_view name) {
  if (!starts_with(name, "python3.") || !first_version(name)) return {};
  return format("3.{}{}", {first_version(name).minor, ends_with(name, "t") ? "t" : ""});
}

Strings site_folders_below(const std::string& prefix, const std::string& release) {
  Strings found;
  for (const char* pattern :
       {"lib/python3*/site-packages", "lib64/python3*/site-packages",
        "local/lib/python3*/dist-packages", "lib/python3*/dist-packages", "Lib/site-packages"})
    add_matches(found, prefix, pattern);
  Strings folders;
  for (const std::string& folder : found) {
    const std::string own = release_in_name(file_name(parent_path(folder)));
    if (own.empty() || release.empty() || first_version(own) == first_version(release))
      append_once(folders, real_path(folder));
  }
  return folders;
}

// A line of a .pth file is a folder, a comment, or code, which is not run.
void add_site_folder(Strings& path, const std::string& folder) {
  if (!is_directory(folder)) return;
  append_once(path, real_path(folder));
  for (const std::string& name : list_directory(folder)) {
    if (!ends_with(name, ".pth") || starts_with(name, ".")) continue;
    const std::string text = read_text(join_path(folder, name));
    constexpr string_view byte_order_mark = "\xEF\xBB\xBF";
    for (const std::string& line :
         split(starts_with(text, byte_order_mark) ? after(text, byte_order_mark) : text, "\r\n")) {
      // The common way to stack one environment on another.
      const std::string stacked(until(after(line, "site.addsitedir("), ")"));
      const Strings quoted = split(stacked, "'\"");
      if (starts_with(line, "import") && quoted.size() == 1 && is_absolute(quoted[0]) &&
          !includes(path, real_path(quoted[0])))
        add_site_folder(path, quoted[0]);
      const std::string added = is_absolute(line) ? line : join_path(folder, line);
      if (!starts_with(line, "#") && is_directory(added)) append_once(path, real_path(added));
    }
  }
}

}  // namespace

PythonPrefix::PythonPrefix(const std::string& path)
    : folder(real_path(path)), configuration(read_text(join_path(folder, "pyvenv.cfg"))) {
  for (const char* name : {"bin/python3", "bin/python", "Scripts/python.exe", "python.exe"}) {
    const std::string program = join_path(folder, name);
    if (is_file(program) || !link_target(program).empty()) python = program;
  }
  // The system's Python may have been upgraded since pyvenv.cfg was written.
  release = release_in_name(file_name(real_path(python)));
  if (const Version written = first_version(setting("version") + " " + setting("version_info"));
      release.empty() && written)
    release = format("{}.{}", {written.major, written.minor});
  const Strings own = site_folders();
  if (const std::string named =
          own.size() == 1 ? release_in_name(file_name(parent_path(own[0]))) : std::string();
      !named.empty())
    release = named;
}

std::string PythonPrefix::setting(string_view key) const {
  for (const std::string& line : split(configuration, "\r\n")) {
    if (trim(until(line, "=")) == key) return std::string(trim(after(line, "=")));
  }
  return {};
}

std::string PythonPrefix::base() const {
  if (configuration.empty()) return folder;
  const std::string home = setting("home");
  if (home.empty()) return {};
  // `home` may hold only a link to the installation's interpreter.
  const std::string program = real_path(python);
  return prefix_of_program(program != python && is_file(program) && !starts_with(program, folder)
                               ? program
                               : join_path(home, "python"));
}

Strings PythonPrefix::site_folders() const { return site_folders_below(folder, release); }

Strings PythonPrefix::search_path(bool with_users_packages) const {
  const bool is_virtual = !configuration.empty();
  Strings path;
  for (const std::string& site : is_virtual ? site_folders() : Strings())
    add_site_folder(path, site);
  if (is_virtual && !is_true(setting("include-system-site-packages"))) return path;
  // `pip install --user` puts packages where every interpreter of that release finds them.
  if (with_users_packages && variable("PYTHONNOUSERSITE").empty() && !release.empty())
    add_site_folder(
        path,
        format("{}/lib/python{}/site-packages",
               {find_variable("PYTHONUSERBASE").value_or(join_path(variable("HOME"), ".local")),
                release}));
  for (const std::string& site : base().empty() ? Strings() : site_folders_below(base(), release))
    add_site_folder(path, site);
  return path;
}

std::string prefix_of_program(const std::string& program) {
  const std::string folder = parent_path(program);
  return is_one_of(file_name(folder), {"bin", "Scripts"}) ? parent_path(folder) : folder;
}

}  // namespace gpuprobe::packages
