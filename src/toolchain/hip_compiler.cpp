#include "toolchain/hip_compiler.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/amd.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/trial.hpp"

namespace gpuprobe::toolchain {
namespace {

Strings device_library_folders(const Strings& flags, const std::string& compiler) {
  const std::string prefix = parent_path(parent_path(compiler));
  const std::string real_prefix = parent_path(parent_path(real_path(compiler)));
  Strings folders;
  for (const std::string& folder :
       {flag_value(flags, {"--rocm-device-lib-path"}), variable("HIP_DEVICE_LIB_PATH")}) {
    if (!folder.empty()) folders.push_back(folder);
  }
  for (const std::string& root :
       {flag_value(flags, {"--rocm-path"}), real_prefix, parent_path(real_prefix), prefix}) {
    if (root.empty()) continue;
    for (const char* below : {"amdgcn/bitcode", "lib/amdgcn/bitcode",
                              "lib/clang/*/lib/amdgcn/bitcode", "lib/*-linux-gnu/amdgcn/bitcode"}) {
      add_matches(folders, root, below);
    }
  }
  return folders;
}

}  // namespace

HipToolchain find_hip_compiler(const CompilerRequest& request) {
  HipToolchain compiler;
  if (request.ruled_out) return compiler;
  const std::string& named = request.path.value;
  compiler.path = find_program(named.empty() ? "hipcc" : named.c_str());
  for (const std::string& root :
       {variable("ROCM_PATH"), variable("HIP_PATH"), system_path("/opt/rocm")}) {
    if (named.empty() && compiler.path.empty() && !root.empty())
      compiler.path = find_program(join_path(root, "bin/hipcc"));
  }
  if (compiler.path.empty()) return compiler;
  for (const std::string& folder : device_library_folders(request.flags, compiler.path)) {
    for (const std::string& file : list_directory(folder)) {
      std::string target(until(after(file, "oclc_isa_version_"), "."));
      for (char& c : target) c = c == '_' ? '-' : c;
      if (!target.empty()) compiler.supported.push_back({"gfx" + target});
    }
    if (!compiler.supported.empty()) break;
  }
  return compiler;
}

Trial try_hip_compiler(const HipToolchain& toolchain, const CompilerRequest& request,
                       const Cache& cache) {
  // Any architecture will do, but a compiler may know fewer than it has device libraries for.
  std::string gfx = "gfx906";
  for (const AmdGpus& known : amd_gpus) {
    if (!known.portable || !is_supported({known.gfx}, toolchain.supported)) continue;
    gfx = known.gfx;
    break;
  }
  TrialPlan plan;
  Compilation& compilation = plan.compilation;
  compilation.command = {toolchain.path, "-x", "hip", "--offload-arch=" + gfx};
  append_all(compilation.command, request.flags);
  compilation.is_clang = true;
  compilation.tools = device_library_folders(request.flags, toolchain.path);
  plan.source_name = "trial.hip";
  plan.prelude = "#include <hip/hip_runtime.h>\n";
  return RunningTrial(plan, cache).finish();
}

}  // namespace gpuprobe::toolchain
