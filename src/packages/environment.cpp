#include "packages/environment.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "packages/python_script.hpp"
#include "packages/search_path.hpp"

namespace gpuprobe::packages {
namespace {

using Standing = PythonEnvironment::Standing;

Installer installer_for(const PythonEnvironment& environment) {
  if (environment.python.empty()) return {};
  const bool has_pip =
      std::any_of(environment.folders.begin(), environment.folders.end(),
                  [](const std::string& folder) { return is_directory(join_path(folder, "pip")); });
  return {!PythonPrefix(environment.prefix).setting("uv").empty() ? Installer::Tool::uv
          : has_pip                                               ? Installer::Tool::own_pip
                                                                  : Installer::Tool::outside_pip,
          environment.python};
}

std::optional<PythonEnvironment> read_environment(const std::string& path, bool is_for_this_user) {
  if (path.empty()) return {};
  const PythonPrefix prefix(path);
  if (prefix.site_folders().empty() && prefix.configuration.empty() &&
      !is_directory(join_path(prefix.folder, "conda-meta")))
    return {};
  PythonEnvironment environment;
  environment.prefix = prefix.folder;
  environment.python = prefix.python;
  environment.folders = prefix.search_path(is_for_this_user);
  if (!prefix.release.empty()) {
    environment.abi = "cp" + join(split(prefix.release, "."), "");
    if (is_file(prefix.python))
      environment.headers = format(on_windows ? "{}/include" : "{}/include/python{}",
                                   {prefix.base(), prefix.release});
  }
  environment.installer = installer_for(environment);
  if (!prefix.python.empty() && !is_file(prefix.python))
    environment.fault = make_finding(
        Code::python_fails,
        format("{} is a link to {}, which is gone", {prefix.python, link_target(prefix.python)}),
        "Install that Python again, or make the environment anew.");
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

// It may be a shim, so only the program itself knows its environment.
std::optional<PythonEnvironment> environment_on_the_path(double timeout) {
  std::optional<PythonEnvironment> broken;
  for (const char* name : {"python", "python3"}) {
    PythonEnvironment environment;
    environment.standing = Standing::at_hand;
    environment.origin = "the python on PATH";
    environment.python = find_program(name);
    if (!is_absolute(environment.python)) continue;
    environment.prefix = prefix_of_program(environment.python);
    ask_interpreter(environment, timeout);
    if (environment.has_answered) return environment;
    if (!broken) broken = environment;
  }
  return broken;
}

Finding explain_silence(const std::string& python, const ScriptResult& result, double timeout) {
  if (result.end == ScriptResult::End::timed_out)
    return make_finding(
        Code::python_timeout,
        format("{} did not start within {} s", {python, static_cast<std::int64_t>(timeout)}),
        "If its disk is only slow, allow more time with --timeout.");
  const auto fatal = std::find_if(result.other_lines.begin(), result.other_lines.end(),
                                  [](const std::string& line) {
                                    return contains_any(line, {"Error", "error", "pyenv:"});
                                  });
  return make_finding(Code::python_fails,
                      format("{} does not start: {}",
                             {python, fatal != result.other_lines.end() ? *fatal
                                      : result.other_lines.empty() ? "it ends with " + result.how
                                                                   : result.other_lines.front()}),
                      variable("PYTHONHOME").empty()
                          ? "Repair that Python, or name another with --env."
                          : "Unset PYTHONHOME.");
}

}  // namespace

std::optional<PythonEnvironment> environment_at(const std::string& prefix) {
  return read_environment(prefix, false);
}

std::optional<PythonEnvironment> environment_of_this_user(const std::string& prefix) {
  return read_environment(prefix, true);
}

PythonEnvironment named_environment(const std::string& path) {
  const std::string program =
      is_file(path) ? join_path(real_path(parent_path(path)), file_name(path)) : "";
  std::optional<PythonEnvironment> environment =
      read_environment(program.empty() ? path : prefix_of_program(program), true);
  if (!environment && !program.empty())
    environment = read_environment(prefix_of_program(real_path(program)), true);
  if (environment && !program.empty()) environment->python = program;
  if (!environment && has_installed_wheels(path)) {
    environment.emplace().prefix = real_path(path);
    environment->folders = {environment->prefix};
  }
  if (!environment)
    reject(Code::bad_input,
           format(exists(path) ? "--env names {}, which is not a Python environment"
                               : "--env names {}, which does not exist",
                  {path}),
           "Name the folder of a virtual or conda environment, its python, or a site-packages "
           "folder.");
  environment->origin = "--env";
  return *environment;
}

std::optional<PythonEnvironment> current_environment(double timeout) {
  const struct {
    std::string prefix;
    const char* origin;
    Standing standing;
  } candidates[] = {
      {variable("VIRTUAL_ENV"), "VIRTUAL_ENV", Standing::activated},
      {own_virtual_environment(), "gpuprobe's own", Standing::at_hand},
      {variable("CONDA_PREFIX"), "CONDA_PREFIX", Standing::at_hand},
      {variable("UV_PROJECT_ENVIRONMENT"), "UV_PROJECT_ENVIRONMENT", Standing::found},
      {is_file(".venv/pyvenv.cfg") ? ".venv" : "", "the current folder's", Standing::found},
  };
  for (const auto& [prefix, origin, standing] : candidates) {
    std::optional<PythonEnvironment> environment = read_environment(prefix, true);
    if (!environment) continue;
    environment->origin = origin;
    environment->standing = standing;
    const Strings first = split_paths(variable("PYTHONPATH"));
    for (auto folder = first.rbegin(); folder != first.rend(); ++folder)
      environment->folders.insert(environment->folders.begin(), real_path(*folder));
    if (standing != Standing::found) ask_interpreter(*environment, timeout);
    return environment;
  }
  return environment_on_the_path(timeout);
}

void ask_interpreter(PythonEnvironment& environment, double timeout) {
  if (environment.python.empty() || environment.fault || environment.has_answered) return;
  const ScriptResult result =
      run_script(environment.python, Script::describe_interpreter, "", timeout, [] {});
  if (result.end != ScriptResult::End::finished) {
    environment.fault = explain_silence(environment.python, result, timeout);
    return;
  }
  environment.has_answered = true;
  environment.prefix = real_path(result.value("prefix"));
  if (const std::string python = result.value("python"); !python.empty())
    environment.python = python;
  environment.abi = result.value("abi");
  environment.headers = result.value("headers");
  environment.folders.clear();
  for (const auto& [key, folder] : result.said) {
    if (key == "folder" && is_directory(folder))
      append_once(environment.folders, real_path(folder));
  }
  environment.installer = installer_for(environment);
}

}  // namespace gpuprobe::packages
