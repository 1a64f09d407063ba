// The part of file.hpp and environment.hpp that is the same on every system.
#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::base {
namespace {
constexpr const char* path_separators = on_windows ? "/\\" : "/";
}

bool is_file(const std::string& path) { return file_type(path) == FileType::file; }
bool is_directory(const std::string& path) { return file_type(path) == FileType::directory; }
bool exists(const std::string& path) { return file_type(path) != FileType::missing; }

std::string file_stamp(const std::string& path) {
  const std::optional<FileStatus> status = file_status(path);
  return status ? format("{} {} {}", {status->size, status->modified, status->identity})
                : "missing";
}

std::string read_text(const std::string& path) {
  std::string content;
  if (!is_file(path) || !read_file(path, std::size_t{1} << 20U, content)) return {};
  return std::string(trim(content));
}

string_view file_name(string_view path) {
  return path.substr(path.find_last_of(path_separators) + 1);
}

std::string parent_path(string_view path) {
  const std::size_t slash = path.find_last_of(path_separators);
  if (slash == string_view::npos) return ".";
  return std::string(path.substr(0, slash ? slash : 1));
}

std::string join_path(string_view folder, string_view name) {
  return format(file_name(folder).empty() ? "{}{}" : "{}/{}", {folder, name});
}

bool is_absolute(string_view path) {
  return path.find_first_of(path_separators) == 0 || (on_windows && path.find(':') == 1);
}

void add_matches(Strings& found, const std::string& folder, string_view pattern) {
  if (pattern.empty()) {
    if (exists(folder)) append_once(found, folder);
    return;
  }
  const string_view part = until(pattern, "/");
  const string_view rest = after(pattern, "/");
  if (!contains(part, "*")) {
    add_matches(found, join_path(folder, part), rest);
    return;
  }
  for (const std::string& name : list_directory(folder, nullptr, until(part, "*"))) {
    if (ends_with(name, after(part, "*"))) add_matches(found, join_path(folder, name), rest);
  }
}

std::string variable(const std::string& name) { return find_variable(name).value_or(""); }

Strings split_paths(string_view list) { return split(list, on_windows ? ";" : ":;"); }

std::string system_path(string_view path) {
  return format("{}{}", {variable("GPUPROBE_SYSROOT"), path});
}

std::string find_program(string_view name, string_view search_path) {
  const bool add_exe = on_windows && !ends_with(lower(name), ".exe");
  const std::string file = format("{}{}", {name, add_exe ? ".exe" : ""});
  if (file_name(name).size() != name.size()) return is_executable(file) ? file : std::string();
  for (const std::string& folder : split_paths(search_path)) {
    std::string path = join_path(folder, file);
    if (is_executable(path)) return path;
  }
  return {};
}

}  // namespace gpuprobe::base
