// All that is to be known of the CUDA compiler.
#pragma once

#include "toolchain/trial.hpp"

namespace gpuprobe::toolchain {

/// Finds the compiler and asks it. Its trial runs until finish(), so that the caller can ask the
/// driver meanwhile.
class CudaInquiry {
 public:
  enum class Depth {
    ask,      ///< No trial.
    prove,    ///< A trial, unless the build tree has had one and has enabled the language.
    examine,  ///< The host compiler is described too, even when all is well.
  };

  CudaInquiry(CudaRequest request, Platform platform, Depth depth, Cache cache);
  [[nodiscard]] const Compiler& compiler() const { return toolchain_.compiler; }
  CudaToolchain finish();

 private:
  void take_compiler_of_toolset(const Version& toolset);
  void finish_trials(RunningTrial& first);
  void look_for_a_working_compiler();

  CudaRequest request_;
  Platform platform_;
  Depth depth_;
  Cache cache_;
  CudaToolchain toolchain_;
  std::optional<RunningTrial> trial_;
};

/// Every installed nvcc but `chosen`, as each describes itself.
std::vector<Compiler> other_compilers(const Compiler& chosen, const CudaRequest& request,
                                      const Cache& cache);

}  // namespace gpuprobe::toolchain
