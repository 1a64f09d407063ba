// What becomes of each kernel on each GPU.
#pragma once

#include "gpu/host.hpp"
#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

/// Best first.
enum class KernelState { runs, jit, unknown, empty, trap, absent };

const char* state_name(KernelState state);
/// Absent, empty or a trap.
bool is_hollow(KernelState state);

struct KernelOnGpu {
  KernelState state = KernelState::absent;
  std::string
      object;  ///< The one that the driver takes. Empty when its source has no code for the GPU.
  Resources resources;
  Number max_block;
  bool is_unjudged = false;  ///< Its code was read, and does not show whether it has an effect.
  bool is_excepted = false;  ///< The user has said that it may be hollow there.
};

struct KernelReport {
  std::string name;  ///< Demangled.
  std::string symbol;
  std::string file;
  std::vector<KernelOnGpu> gpus;  ///< One for each target.
  bool is_own = false;  ///< The file registers it, and it is not from NVIDIA's static libraries.
  bool is_idle_by_design = true;  ///< It takes no parameter, and is empty for every GPU.
};

/// A GPU for each architecture that the code is compiled for, ascending.
Hosts own_gpus(const DeviceCode& code);

/// By symbol, and without names or the file. A kernel that several sources have, as templates do,
/// gets the worst state among those with code for the GPU.
std::vector<KernelReport> judge_kernels(const DeviceCode& code, const FileKernels& units,
                                        const Hosts& targets);

}  // namespace gpuprobe::kernels
