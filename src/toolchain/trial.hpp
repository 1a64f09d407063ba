// Proves a compiler by compiling a kernel with it.
#pragma once

#include "base/cache.hpp"
#include "base/os/command.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/fingerprint.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// Headers that kernels commonly use, and that some pairs of nvcc and GCC cannot read.
inline constexpr const char* common_headers =
    "#include <algorithm>\n#include <chrono>\n#include <cmath>\n#include <functional>\n"
    "#include <string>\n#include <vector>\n";

/// What to try. The files and the output's name are added to the commands.
struct TrialPlan {
  Compilation compilation;
  const char* source_name = "trial.cu";
  const char* prelude = common_headers;  ///< What the source starts with.
  Strings link;  ///< Links an empty program with the runtime. Empty when that is not needed.
};

TrialPlan plan_cuda_trial(const Compiler& compiler, const CudaRequest& request);

/// Starts at once and runs beside the caller, unless the cache has a success with the same
/// fingerprint. A failure is never cached.
class RunningTrial {
 public:
  RunningTrial(TrialPlan plan, Cache cache);
  Trial finish();

 private:
  void start();
  void start_compilers(const ScratchFolder& folder);
  [[nodiscard]] Strings compile_command() const;
  [[nodiscard]] Strings cache_key(const std::string& digest) const;

  TrialPlan plan_;
  Cache cache_;
  Fingerprint fingerprint_;
  Trial result_;
  std::optional<ScratchFolder> folder_;
  std::optional<RunningCommand> compiling_;
  std::optional<RunningCommand> linking_;
};

/// CMake links a program with C++ and CUDA sources by `cxx_compiler`, but from the folders of
/// nvcc's host compiler. That is tried where those have another `cxx_library` than its own.
Trial try_mixed_link(const std::string& cxx_compiler, const std::string& cxx_library);

}  // namespace gpuprobe::toolchain
