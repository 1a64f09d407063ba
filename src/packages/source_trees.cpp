#include "packages/source_trees.hpp"

#include "base/os/file.hpp"

namespace gpuprobe::packages {
namespace {

void add_libraries_below(Package& package, const std::string& folder, int depth) {
  constexpr int deepest = 12;
  for (const std::string& name : list_directory(folder)) {
    const std::string path = join_path(folder, name);
    if (has_library_name(name)) {
      if (is_file(path)) package.files.push_back({path, {}, {}});
    } else if (depth < deepest && !contains(name, ".") && name != "__pycache__" &&
               name != "CMakeFiles" && is_directory(path) &&
               !starts_with(folder, real_path(path))) {
      add_libraries_below(package, real_path(path), depth + 1);
    }
  }
}

// Without a list, they are the packages and extension modules there, but not a folder `build`.
Strings modules_in(const std::string& folder) {
  Strings modules;
  for (const std::string& name : list_directory(folder)) {
    if (has_library_name(name) || is_file(format("{}/{}/__init__.py", {folder, name})))
      append_once(modules, until(name, "."));
  }
  return modules;
}

}  // namespace

void add_libraries_of_module(Package& package, const std::string& path) {
  if (is_directory(path)) add_libraries_below(package, real_path(path), 0);
  const std::string folder = real_path(parent_path(path));
  for (const std::string& name :
       list_directory(folder, nullptr, format("{}.", {file_name(path)}))) {
    if (has_library_name(name)) package.files.push_back({join_path(folder, name), {}, {}});
  }
}

void add_editable_libraries(Package& package, string_view record, const Strings& modules) {
  Strings places;
  for (const std::string& row : split(record, "\r\n")) {
    const std::string name(until(row, ","));
    if (contains(name, "/")) continue;
    const std::string text = ends_with(name, ".pth") || ends_with(name, ".py")
                                 ? read_text(join_path(package.root, name))
                                 : std::string();
    for (const std::string& folder : ends_with(name, ".pth") ? split(text, "\r\n") : Strings()) {
      if (!is_absolute(folder)) continue;
      for (const std::string& module : modules.empty() ? modules_in(folder) : modules)
        append_once(places, join_path(folder, module));
    }
    // The hooks of setuptools, scikit-build-core and meson-python all name their places in quotes.
    for (const std::string& line : ends_with(name, ".py") ? split(text, "\r\n") : Strings()) {
      for (const std::string& quoted : split(line, "'\"")) {
        if (is_absolute(quoted) && file_name(quoted).size() > 1 && !has_text_name(quoted) &&
            !starts_with(package.root, quoted))
          append_once(places, quoted);
      }
    }
  }
  for (const std::string& place : places) add_libraries_of_module(package, place);
}

}  // namespace gpuprobe::packages
