#include "packages/environment.hpp"

#include <algorithm>

#include "base/finding.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"

namespace gpuprobe::packages {
namespace {

Strings package_folders(const std::string& prefix) {
  Strings found;
  for (const char* pattern :
       {"local/lib/python3*/dist-packages", "lib/python3*/site-packages",
        "lib64/python3*/site-packages", "lib/python3*/dist-packages", "Lib/site-packages"})
    add_matches(found, prefix, pattern);
  Strings folders;
  for (const std::string& folder : found) append_once(folders, real_path(folder));
  return folders;
}

std::string setting(string_view configuration, string_view key) {
  for (const std::string& line : split(configuration, "\r\n")) {
    if (trim(until(line, "=")) == key) return std::string(trim(after(line, "=")));
  }
  return {};
}

// A virtual environment's interpreter is a link, which must not be followed.
std::string prefix_of_program(const std::string& program) {
  const std::string folder = parent_path(program);
  return is_one_of(file_name(folder), {"bin", "Scripts"}) ? parent_path(folder) : folder;
}

// `pip install --user` puts packages where every interpreter of that version finds them first.
Strings user_folders(const Strings& own) {
  Strings folders;
  if (!variable("PYTHONNOUSERSITE").empty()) return folders;
  const std::string base =
      find_variable("PYTHONUSERBASE").value_or(join_path(variable("HOME"), ".local"));
  for (const std::string& folder : own) {
    const std::string path =
        format("{}/lib/{}/site-packages", {base, file_name(parent_path(folder))});
    if (is_directory(path)) append_once(folders, real_path(path));
  }
  return folders;
}

std::optional<PythonEnvironment> environment_at(const std::string& path, const char* origin) {
  if (path.empty()) return {};
  const std::string prefix = real_path(path);
  Strings own = package_folders(prefix);
  if (own.empty() && !is_directory(join_path(prefix, "conda-meta"))) return {};

  const std::string configuration = read_text(join_path(prefix, "pyvenv.cfg"));
  const bool inherits = is_true(setting(configuration, "include-system-site-packages"));
  PythonEnvironment environment{prefix, origin,
                                configuration.empty() ? user_folders(own) : Strings()};
  append_all(environment.folders, own);
  if (inherits) {
    append_all(environment.folders, user_folders(own));
    append_all(
        environment.folders,
        package_folders(prefix_of_program(join_path(setting(configuration, "home"), "python"))));
  }
  environment.folders.push_back(prefix);  // For conda-meta.
  return environment;
}

bool has_installed_wheels(const std::string& folder) {
  const Strings names = list_directory(folder);
  return std::any_of(names.begin(), names.end(),
                     [](const std::string& name) { return ends_with(name, ".dist-info"); });
}

// The prefix that this program was installed into by pip, as in `.venv/bin/gpuprobe doctor`.
std::string own_virtual_environment() {
  const std::string prefix = prefix_of_program(module_path(nullptr));
  // pipx and `uv tool` give each program an environment of its own.
  const bool is_tools = exists(join_path(prefix, "pipx_metadata.json")) ||
                        exists(join_path(prefix, "uv-receipt.toml"));
  return is_file(join_path(prefix, "pyvenv.cfg")) && !is_tools ? prefix : std::string();
}

std::string interpreter_on_the_path() {
  for (const char* name : {"python", "python3"}) {
    if (const std::string program = find_program(name); !program.empty()) {
      const std::string prefix = prefix_of_program(program);
      return is_file(join_path(prefix, "pyvenv.cfg")) ? prefix
                                                      : prefix_of_program(real_path(program));
    }
  }
  return {};
}

}  // namespace

PythonEnvironment named_environment(const std::string& path) {
  const std::string prefix =
      is_file(path) ? prefix_of_program(join_path(real_path(parent_path(path)), file_name(path)))
                    : path;
  if (std::optional<PythonEnvironment> environment = environment_at(prefix, "--env"))
    return *environment;
  if (has_installed_wheels(path)) return {real_path(path), "--env", {real_path(path)}};
  reject(
      Code::bad_input,
      format(exists(path) ? "--env names {}, which is not a Python environment"
                          : "--env names {}, which does not exist",
             {path}),
      "Name the folder of a virtual or conda environment, its python, or a site-packages folder.");
}

std::optional<PythonEnvironment> active_environment() {
  const std::pair<std::string, const char*> candidates[] = {
      {variable("VIRTUAL_ENV"), "VIRTUAL_ENV"},
      {own_virtual_environment(), "gpuprobe's own"},
      {variable("CONDA_PREFIX"), "CONDA_PREFIX"},
      {variable("UV_PROJECT_ENVIRONMENT"), "UV_PROJECT_ENVIRONMENT"},
      {is_file(".venv/pyvenv.cfg") ? ".venv" : "", "the current folder's"},
      {interpreter_on_the_path(), "the python on PATH"},
  };
  for (const auto& [prefix, origin] : candidates) {
    std::optional<PythonEnvironment> environment = environment_at(prefix, origin);
    if (!environment) continue;
    const Strings first = split_paths(variable("PYTHONPATH"));
    for (auto folder = first.rbegin(); folder != first.rend(); ++folder)
      environment->folders.insert(environment->folders.begin(), real_path(*folder));
    return environment;
  }
  return {};
}

}  // namespace gpuprobe::packages
