#include "toolchain/search.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"

namespace gpuprobe::toolchain {
namespace {

constexpr const char* nvcc_file = on_windows ? "bin/nvcc.exe" : "bin/nvcc";

void add_below(Strings& found, const std::string& root, string_view pattern = {}) {
  if (!root.empty())
    add_matches(found, root, pattern.empty() ? nvcc_file : format("{}/{}", {pattern, nvcc_file}));
}

// Best first.
Strings usual_compilers() {
  Strings found;
  for (const std::string& folder : split_paths(variable("PATH")))
    add_matches(found, folder, file_name(nvcc_file));
  for (const char* name : {"CUDA_PATH", "CUDA_HOME"}) add_below(found, variable(name));
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"})  // pip's, from CUDA 13 on.
    add_below(
        found, variable(name),
        on_windows ? "Lib/site-packages/nvidia/cu*" : "lib/python3*/site-packages/nvidia/cu*");
  for (const char* folder : {"/usr/local/cuda", "/opt/cuda"}) add_below(found, system_path(folder));
  return found;
}

}  // namespace

std::string locate_compiler(const CudaRequest& request) {
  if (request.ruled_out) return {};
  if (!request.path.value.empty()) return find_program(request.path.value);
  Strings found;
  for (const std::string& root : request.toolkit_roots) add_below(found, root);
  if (found.empty()) found = usual_compilers();
  for (const std::string& path : found) {
    if (is_executable(path)) return path;
  }
  return {};
}

Strings installed_compilers() {
  Strings found = usual_compilers();
  for (const char* folder : {"/usr/local", "/opt"}) add_below(found, system_path(folder), "cuda*");
  if (on_windows)
    add_below(found, variable("ProgramFiles"), "NVIDIA GPU Computing Toolkit/CUDA/v*");
  Strings paths;
  Strings seen;
  for (const std::string& path : found) {
    const std::string real = real_path(path);
    if (includes(seen, real) || !is_executable(path)) continue;
    seen.push_back(real);
    // nvcc does not find its toolkit through a link to itself.
    paths.push_back(!link_target(path).empty() && file_name(real) == file_name(path) ? real : path);
  }
  return paths;
}

std::string ptxas_of(const Compiler& compiler) {
  return find_program(
      "ptxas", format(on_windows ? "{};{}" : "{}:{}", {compiler.own_folder, compiler.search_path}));
}

std::string toolkit_headers(const std::string& root) {
  Strings headers;
  add_matches(headers, root, "include/cuda_runtime.h");
  add_matches(headers, root, format("targets/{}-linux/include/cuda_runtime.h", {host_processor}));
  add_matches(headers, root, "targets/*/include/cuda_runtime.h");
  return headers.empty() ? std::string() : parent_path(headers[0]);
}

}  // namespace gpuprobe::toolchain
