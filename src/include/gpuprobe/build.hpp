// What a program was built for, and what it asks of a machine.
#ifndef GPUPROBE_BUILD_HPP
#define GPUPROBE_BUILD_HPP

#include <gpuprobe/machine.hpp>

namespace gpuprobe {

/// Whether device code runs on a GPU.
enum class Verdict {
  runs,         ///< There is machine code for it.
  jit,          ///< The driver will compile PTX for it at the first launch.
  partial,      ///< Some of the code runs there and some does not.
  fails,        ///< None of the code runs there.
  unknown,      ///< The code is damaged, or the rule for this GPU is unconfirmed.
  no_gpu_code,  ///< There is nothing to run.
};

/// "runs", "no-gpu-code": as the executable writes them.
GPUPROBE_API const char* verdict_name(Verdict verdict);

/// Lower bounds, as given to gpuprobe_require(). Unknown means no requirement.
struct Requirements {
  Version compute_capability;
  Number memory;  ///< Bytes on each GPU.
  Number device_count;
  Version cuda;  ///< The toolkit.
  Version driver;
  Version cudnn;
  Version nccl;
  Version tensorrt;
  std::vector<std::string> features;  ///< "bf16", "clusters".
  Number shared_memory;               ///< Bytes that a block can opt in to.
};

struct GPUPROBE_API GPUPROBE_DETAIL_ABI Build {
  std::string architectures;      ///< As CMAKE_CUDA_ARCHITECTURES: "80-real;90".
  std::string hip_architectures;  ///< As CMAKE_HIP_ARCHITECTURES: "gfx90a;gfx1030".
  Version cuda;
  Version cudnn;
  Version nccl;
  Version tensorrt;
  Requirements requirements;
  std::vector<std::string> features;  ///< Of the host code: "openmp", "avx2".

  /// Reads gpu_config.h's GPUPROBE_BUILD. Skips what it does not understand.
  static Build parse(std::string_view text);
};

}  // namespace gpuprobe

#endif
