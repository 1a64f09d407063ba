// How the code in one file fits one GPU. Each fat binary is judged on its own, because a kernel can
// only come from the fat binary of its own source file.
#pragma once

#include "binary/device_code.hpp"
#include "binary/rules/obstacle.hpp"

namespace gpuprobe::binary {

struct CodeFit {
  Verdict verdict = Verdict::no_gpu_code;
  Obstacle obstacle = Obstacle::coverage;  ///< Where the verdict is no yes.
  Coverage coverage;

  // These count source files.
  std::int64_t served = 0;
  std::int64_t total = 0;
  std::int64_t left_out = 0;  ///< They lack the GPU, and that is meant. NVIDIA's are not counted.

  /// What is known of a file that fails.
  enum class Intent {
    none,
    for_other_gpus,  ///< Its suffixes or its build say so.
    in_build,        ///< And its build has this GPU, so the file's users do without it here.
  } intent = Intent::none;
};

CodeFit fit_code(const DeviceCode& code, const Host& host);

/// How many of its own source files are for GPUs in general: compiled for several generations, with
/// no suffix.
std::int64_t count_general_sources(const DeviceCode& code, Vendor vendor);

}  // namespace gpuprobe::binary
