#include "toolchain/environment.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::toolchain {
namespace {

CompilerRequest compiler_from(const char* compiler_variable, const char* flags_variable) {
  CompilerRequest request;
  const std::string command = variable(compiler_variable);
  // It may carry flags, unless it is a path with a space.
  Strings words = is_file(command) ? Strings{command} : split_command_line(command);
  if (!words.empty()) {
    request.path = {words.front(), compiler_variable, true};
    request.flags.assign(words.begin() + 1, words.end());
  }
  for (const std::string& flag : split_command_line(variable(flags_variable)))
    request.flags.push_back(flag);
  return request;
}

bool steers_compilers(string_view name) {
  if (is_one_of(name, {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"})) return false;
  for (const char* prefix :
       {"NVCC_", "CUDA", "NIX_", "CCC_", "GCC_", "HIP", "ROCM", "PTXAS_", "CICC_", "LD_"}) {
    if (starts_with(name, prefix)) return true;
  }
  return ends_with(name, "PATH") ||
         is_one_of(name, {"INCLUDE", "INCLUDES", "LIB", "LIBRARIES", "CL"});
}

bool changes_by_itself(string_view name) {
  return is_one_of(name, {"_", "PWD", "OLDPWD", "SHLVL", "MAKEFLAGS", "MAKELEVEL", "MFLAGS"});
}

}  // namespace

CudaRequest cuda_request_from_environment() {
  CudaRequest request;
  static_cast<CompilerRequest&>(request) = compiler_from("CUDACXX", "CUDAFLAGS");
  request.nvcc_variables =
      split_command_line(variable("NVCC_PREPEND_FLAGS") + ' ' + variable("NVCC_APPEND_FLAGS"));
  request.toolkit_roots = split_paths(variable("CUDAToolkit_ROOT"));
  request.host_compiler = {variable("CUDAHOSTCXX"), "CUDAHOSTCXX",
                           !variable("CUDAHOSTCXX").empty()};
  request.host_compiler_comes_later = on_windows;
  return request;
}

CompilerRequest hip_request_from_environment() { return compiler_from("HIPCXX", "HIPFLAGS"); }

bool is_script(const std::string& path) {
  std::string start;
  return (read_file(path, 2, start) && start == "#!") || ends_with(lower(path), ".bat") ||
         ends_with(lower(path), ".cmd");
}

std::string compiler_environment(const Strings& programs) {
  const bool any_script = std::any_of(programs.begin(), programs.end(), is_script);
  Strings settings;
  for (const std::string& setting : variables_starting_with("")) {
    const std::string name = upper(until(setting, "="));
    if (any_script ? !changes_by_itself(name) : steers_compilers(name)) settings.push_back(setting);
  }
  return checksum(join(settings, "\n"));  // The values may be secrets.
}

}  // namespace gpuprobe::toolchain
