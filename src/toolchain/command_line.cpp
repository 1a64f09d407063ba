#include "toolchain/command_line.hpp"

#include "base/os/command.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "toolchain/environment.hpp"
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

Strings dependency_flags(bool through_driver, const std::string& path) {
  // nvcc's own -MD runs the preprocessor once more, which costs a quarter of a trial's time. Its
  // -Xcompiler splits at commas and spaces.
  if (through_driver || on_windows || path.find_first_of(", ") != std::string::npos)
    return {"-MD", "-MF", path};
  return {"-Xcompiler=-MD,-MF," + path};
}

Strings listed_dependencies(string_view text) {
  Strings files;
  std::string word;
  text = after(text, ": ");
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const string_view pair = text.substr(i, 2);
    if (is_one_of(pair, {"\\ ", "\\#", "$$"})) {
      word += text[++i];
    } else if (!pair.empty() && !contains(" \t\r\n", pair.substr(0, 1))) {
      word += pair[0];
    } else {
      if (!word.empty() && word != "\\") files.push_back(word);
      word.clear();
    }
  }
  return files;
}

Strings include_search_folders(const Strings& command) {
  Strings folders;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"})
    append_all(folders, split_paths(variable(name)));
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (is_one_of(command[i], {"-I", "-isystem"}) && i + 1 < command.size()) {
      folders.push_back(command[i + 1]);
    } else if (starts_with(command[i], "-I")) {
      folders.push_back(command[i].substr(2));
    }
  }
  return folders;
}

Strings toolchain_identity(const Compiler& compiler, const CudaRequest& request) {
  Strings programs{compiler.path};
  if (!compiler.is_clang) programs.push_back(locate_host_compiler(compiler, request));
  Strings identity{compiler.toolkit.str(), compiler.own_folder, compiler_environment(programs)};
  for (const std::string& program : programs) append_all(identity, {program, file_stamp(program)});
  return identity;
}

Strings toolchain_files(const Compiler& compiler, const CudaRequest& request) {
  Strings files{join_path(compiler.own_folder, "nvcc.profile"),
                join_path(compiler.root, "nvvm/libdevice")};
  const std::string search_path =
      format(on_windows ? "{};{};{}" : "{}:{}:{}",
             {compiler.own_folder, join_path(compiler.root, "nvvm/bin"), compiler.search_path});
  for (const char* part : {"nvcc", "cicc", "cudafe++", "ptxas", "fatbinary"})
    files.push_back(find_program(part, search_path));
  const std::string host =
      compiler.is_clang ? std::string() : locate_host_compiler(compiler, request);
  if (!host.empty() && !on_windows)
    files.emplace_back(trim(run_command({host, "-print-prog-name=cc1plus"}).output));
  return files;
}

}  // namespace gpuprobe::toolchain
