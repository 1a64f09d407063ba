// What a configure is asked. The CMake module, `gpuprobe arch` and `gpuprobe header` each fill one
// in.
#pragma once

#include <array>

#include "base/timeout.hpp"
#include "build/module.hpp"
#include "gpu/arch.hpp"
#include "gpu/build.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::build {

/// What gpuprobe_add_kernels() has made of a group.
struct NamedGroup {
  std::string name;
  ArchList list;  ///< Empty when it is left out.
  Requirements needs;
};

/// Code in the project that is compiled otherwise than with the build's list alone.
struct Variant {
  Strings cmake_targets;  ///< Those that share it, for messages.
  std::string cuda_list;  ///< Their CUDA_ARCHITECTURES; empty when it is the build's.
  std::string hip_list;
  Strings flags;               ///< Compiler flags, which may name more architectures.
  bool has_all_flags = false;  ///< `flags` include CMAKE_CUDA_FLAGS as they finally are.
  bool for_some_gpus = false;  ///< Its list leaves the other GPUs out on purpose.
  bool planned_apart = false;  ///< By gpuprobe_set_architectures().
  bool has_hip_code = false;
  bool hip_list_is_flags = false;  ///< As from hip::device. OFF then means that it names none.
  bool by_find_cuda = false;       ///< Its flags are those of the module FindCUDA.
  bool beside_planned = false;     ///< Other targets of the project have taken the plan.
  std::string avoided;             ///< The GPUs after AVOID.
  bool has_gpu_code = true;        ///< False for a target that only needs a header of its own.

  bool held_to_requirements =
      true;  ///< A dependency need not meet the project's gpuprobe_require().
  bool built_by_default = true;
  std::vector<NamedGroup> groups;  ///< Those that its header tells of.
};

/// "target app's CUDA_ARCHITECTURES", or "the CUDA_ARCHITECTURES of the targets a, b and 3 more".
std::string variant_subject(const Variant& variant, string_view property);

/// The project that is being configured.
struct Project {
  bool injected = false;  ///< It has never heard of GpuProbe.
  std::string variable;   ///< Its own one for architectures, if the user has set it.
  bool takes_one_architecture = false;
};

struct Request {
  enum class Purpose {
    build,      ///< Everything, as for CMake and gpu_config.h.
    cuda_list,  ///< Only the list, even without a compiler.
    hip_list,
  } purpose = Purpose::build;

  Given cuda_list;  ///< CMAKE_CUDA_ARCHITECTURES or CUDAARCHS.
  /// CMake wrote that list while it enabled CUDA, perhaps only as its default.
  bool cuda_list_is_cmakes = false;
  /// It was in the cache from the start, and neither -D nor a toolchain file put it there.
  bool cuda_list_is_preset = false;
  Given hip_list;
  std::string targets;     ///< GPUPROBE_TARGETS.
  std::string torch_list;  ///< TORCH_CUDA_ARCH_LIST.
  std::string fallback;    ///< GPUPROBE_FALLBACK.
  /// What held those two, for messages.
  const char* targets_source = "GPUPROBE_TARGETS";
  const char* fallback_source = "GPUPROBE_FALLBACK";
  Strings folders;  ///< Where relative paths in those start.
  Specialize specialize = Specialize::off;
  Requirements requirements;
  Variant variant;
  Project project;

  bool wants_hip = false;  ///< The project names that component, or enables the language.
  bool wants_cudnn = false;
  bool wants_nccl = false;
  bool wants_tensorrt = false;
  bool wants_cpu_features = false;
  bool has_directml = false;
  /// False for CMake, where a plain configure would not stop at a stale variable in the
  /// environment.
  bool environment_must_be_right = true;

  /// The variables by which NVIDIA's runtime admits the image that this is built in, as NAME=value.
  Strings image_requirements;

  Platform platform;
  CudaRequest cuda;
  CompilerRequest hip;
  LibraryRequest libraries;
  Isolation isolation;
};

/// How severe a fault in `given` can be.
inline Severity worst_severity_of(const Given& given, const Request& request) {
  return given.from_environment && !request.environment_must_be_right ? Severity::warning
                                                                      : Severity::error;
}

inline bool uses_cudnn(const Request& request) {
  return request.wants_cudnn || request.requirements.cudnn;
}

}  // namespace gpuprobe::build
