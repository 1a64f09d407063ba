// Proves a compiler by compiling a kernel with it.
#pragma once

#include <functional>

#include "base/cache.hpp"
#include "base/os/command.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// What to try. The files and the output's name are added to the commands.
struct TrialPlan {
  Strings compile;
  const char* source_name = "trial.cu";
  const char* prelude = "";  ///< What the source starts with.
  bool is_clang = false;
  Strings link;      ///< Links an empty program with the runtime. Empty when that is not needed.
  Strings identity;  ///< What else the result depends on.
  std::function<Strings()> tool_files;
};

TrialPlan plan_cuda_trial(const Compiler& compiler, const CudaRequest& request);

/// Starts at once and runs beside the caller, unless the cache has a success for the same commands,
/// files and environment. A failure is never cached.
class RunningTrial {
 public:
  RunningTrial(TrialPlan plan, Cache cache);
  Trial finish();

 private:
  void start();
  [[nodiscard]] Strings cache_key() const;

  TrialPlan plan_;
  Cache cache_;
  Trial result_;
  std::optional<ScratchFolder> folder_;
  std::optional<RunningCommand> compiling_;
  std::optional<RunningCommand> linking_;
};

}  // namespace gpuprobe::toolchain
