#include "toolchain/environment.hpp"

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

}  // namespace gpuprobe::toolchain
