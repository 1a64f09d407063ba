#include "toolchain/cuda_compiler.hpp"

#include <algorithm>

#include "base/os/command.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/headers.hpp"
#include "toolchain/host_compiler.hpp"
#include "toolchain/search.hpp"

namespace gpuprobe::toolchain {
namespace {

// What a program prints that depends only on its release, which its `banner` names.
std::string ask(const Strings& command, const std::string& banner, const Cache& cache) {
  Strings key = command;
  append_all(key, {file_stamp(command[0]), banner});
  if (const std::optional<std::string> kept = cache.find(key)) return *kept;
  const CommandResult result = run_command(command);
  if (result.succeeded) cache.keep(key, result.output, {});
  return result.output;
}

// Every "sm_90" or "sm_90a" in `text`.
ArchList listed_architectures(string_view text) {
  ArchList list;
  while (!(text = after(text, "sm_")).empty()) {
    if (const std::optional<Arch> arch = parse_cmake_arch(until(text, "', \t\r\n")))
      merge(list, *arch);
  }
  return list;
}

// Only --help shows the suffixes. Its prose has examples too, so read the option's own list.
ArchList allowed_values(string_view help, string_view option) {
  return listed_architectures(until(after(after(help, option), "Allowed values"), "."));
}

// A variable as `nvcc --dryrun` prints it. The last setting counts.
std::string dry_run_variable(string_view output, string_view name) {
  const std::size_t at = output.rfind(format("#$ {}=", {name}));
  return at == string_view::npos ? std::string()
                                 : std::string(trim(until(after(output.substr(at), "="), "\n")));
}

// Split toolkits, as nixpkgs' and Debian's, leave their headers to the host compiler's search.
std::string headers_outside_the_toolkit(const CudaRequest& request) {
  Strings folders = split_paths(variable("CPATH"));
  for (const std::string& root : request.toolkit_roots) folders.push_back(toolkit_headers(root));
  folders.emplace_back("/usr/include");
  for (const std::string& folder : folders) {
    if (!folder.empty() && is_file(join_path(folder, "cuda_runtime.h"))) return folder;
  }
  return {};
}

// CMake's rule. The last place is Debian's.
std::string library_root_of(const std::string& root, const std::string& libdevice) {
  if (ends_with(libdevice, "nvvm/libdevice")) return real_path(parent_path(parent_path(libdevice)));
  const bool scattered =
      !exists(join_path(root, "nvvm/libdevice")) && exists("/usr/lib/cuda/nvvm/libdevice");
  return scattered ? "/usr/lib/cuda" : root;
}

void set_root(Compiler& compiler, const std::string& bin_folder) {
  compiler.root = parent_path(bin_folder);
  compiler.include_dir = toolkit_headers(compiler.root);
}

void query_nvcc(Compiler& compiler, const std::string& banner, const CudaRequest& request,
                const Cache& cache) {
  const std::string& path = compiler.path;
  compiler.toolkit = first_version(after(banner, "release "));
  const std::string bin_folder = parent_path(real_path(path));
  Strings dry_run{path, "--dryrun", "-E", "-x", "cu", null_file};
  const std::string host = named_host_compiler(request);
  if (!host.empty()) dry_run.push_back("-ccbin=" + host);
  RunningCommand steps(dry_run);

  compiler.supported = listed_architectures(ask({path, "--list-gpu-code"}, banner, cache));
  const bool listed = !compiler.supported.empty();  // Toolkits before 11.1 cannot list.
  for (const Arch& arch : allowed_values(ask({path, "--help"}, banner, cache), "\n--gpu-code")) {
    if (!listed || accepts(compiler, arch.capability)) merge(compiler.supported, arch);
  }

  const std::string plan = steps.finish(60).output;
  if (const Version arch = first_version(after(plan, "__CUDA_ARCH__=")))
    compiler.default_capability = sm(arch.major / 10);
  compiler.search_path = dry_run_variable(plan, "PATH");
  compiler.own_folder = dry_run_variable(plan, "_HERE_");
  set_root(compiler, bin_folder);
  // A wrapper stands somewhere else than the nvcc that it runs.
  if (compiler.include_dir.empty() && !compiler.own_folder.empty())
    set_root(compiler, real_path(compiler.own_folder));
  if (compiler.include_dir.empty()) compiler.include_dir = headers_outside_the_toolkit(request);
  compiler.library_root =
      library_root_of(compiler.root, dry_run_variable(plan, "NVVMIR_LIBRARY_DIR"));
}

std::string toolkit_for_clang(const std::string& clang, const CudaRequest& request,
                              const Cache& cache) {
  std::string root = flag_value(request.flags, {"--cuda-path"});
  if (!root.empty()) return root;
  if (!request.toolkit_roots.empty()) return request.toolkit_roots[0];
  const std::string nvcc = find_program("nvcc");
  if (!nvcc.empty()) return query_compiler(nvcc, {}, cache).root;
  return std::string(
      until(after(run_command({clang, "-v"}).output, "Found CUDA installation: "), ","));
}

// Clang writes the PTX and the toolkit's ptxas assembles it, so both must know an architecture.
void query_clang(Compiler& compiler, const std::string& banner, const CudaRequest& request,
                 const Cache& cache) {
  compiler.is_clang = true;
  const std::string root = toolkit_for_clang(compiler.path, request, cache);
  const std::string ptxas = find_program(join_path(root, "bin/ptxas"));
  if (root.empty() || ptxas.empty()) return;
  compiler.own_folder = parent_path(ptxas);
  set_root(compiler, compiler.own_folder);
  const std::string nvcc = find_program(join_path(root, "bin/nvcc"));
  compiler.library_root = nvcc.empty() ? root : query_compiler(nvcc, {}, cache).library_root;
  const std::string version = run_command({ptxas, "--version"}).output;
  compiler.toolkit = first_version(after(version, "release "));
  Compiler assembler;
  assembler.supported = allowed_values(ask({ptxas, "--help"}, version, cache), "\n--gpu-name");
  const Strings list_cpus{compiler.path, "--target=nvptx64-nvidia-cuda", "--print-supported-cpus"};
  for (const Arch& arch : listed_architectures(ask(list_cpus, banner, cache))) {
    if (accepts(assembler, arch.capability, arch.suffix)) merge(compiler.supported, arch);
  }
}

}  // namespace

Compiler query_compiler(const std::string& path, const CudaRequest& request, const Cache& cache) {
  Compiler compiler;
  compiler.path = path;
  const std::string banner = run_command({path, "--version"}).output;
  if (contains(banner, "Cuda compilation tools")) {
    query_nvcc(compiler, banner, request, cache);
  } else if (contains(banner, "clang version")) {
    query_clang(compiler, banner, request, cache);
  }
  return compiler.supported.empty() ? Compiler() : compiler;
}

Compiler compiler_from_files(const std::string& path, const CudaRequest& request,
                             const std::vector<Capability>& gpus) {
  Compiler compiler;
  compiler.path = path;
  if (starts_with(file_name(path), "nvcc")) set_root(compiler, parent_path(real_path(path)));
  if (!compiler.include_dir.empty()) compiler.toolkit = toolkit_version_in(compiler.include_dir);
  if (!compiler.toolkit || !find_release(compiler.toolkit) ||
      !std::all_of(gpus.begin(), gpus.end(), find_architecture))
    return query_compiler(path, request, Cache());
  for (const Architecture& known : architectures) {
    if (toolkit_supports(compiler.toolkit, known))
      merge(compiler.supported, machine_code(known.capability));
  }
  return compiler;
}

}  // namespace gpuprobe::toolchain
