#include "toolchain/command_line.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/host_compiler.hpp"

namespace gpuprobe::toolchain {

Strings cuda_command(const Compiler& compiler, const CudaRequest& request, const ArchList& list) {
  Strings command{compiler.path};
  if (compiler.is_clang) {
    append_all(command,
               {"-x", "cuda", "--cuda-path=" + compiler.library_root, "-Wno-unknown-cuda-version"});
  } else {
    command.emplace_back("-Wno-deprecated-gpu-targets");
    if (compiler.toolkit >= Version{10, 2})
      command.emplace_back("-forward-unknown-to-host-compiler");
    if (!request.host_compiler.value.empty())
      command.push_back("-ccbin=" + request.host_compiler.value);
  }
  append_all(command, request.flags);
  append_all(command, compiler.is_clang ? clang_flags(list) : nvcc_flags(list));
  return command;
}

Compilation cuda_compilation(const Compiler& compiler, const CudaRequest& request,
                             const ArchList& list) {
  Compilation compilation{cuda_command(compiler, request, list), {}, {}, compiler.is_clang};
  if (!compiler.is_clang) {
    append_all(compilation.command, {"-x", "cu"});
    const std::string host = real_path(locate_host_compiler(compiler, request));
    compilation.host_is_gcc = contains(file_name(host), "gcc") ||
                              (contains(file_name(host), "g++") && !contains(host, "clang"));
  }
  compilation.tools = {compiler.path, join_path(compiler.root, "nvvm/libdevice")};
  const std::string search_path =
      format(on_windows ? "{};{};{}" : "{}:{}:{}",
             {compiler.own_folder, join_path(compiler.root, "nvvm/bin"), compiler.search_path});
  for (const char* part : {"nvcc", "cicc", "cudafe++", "ptxas", "fatbinary"})
    compilation.tools.push_back(find_program(part, search_path));
  return compilation;
}

}  // namespace gpuprobe::toolchain
