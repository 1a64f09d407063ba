// What a configure is asked. The CMake module, `gpuprobe arch` and `gpuprobe header` each fill one
// in.
#pragma once

#include <array>

#include "model/arch.hpp"
#include "model/build.hpp"
#include "model/timeout.hpp"

namespace gpuprobe::detail {

enum class Specialize { off, family, arch };

/// Reads GPUPROBE_SPECIALIZE. Throws Error.
Specialize parse_specialize(string_view text);

/// The machine that the build's programs are for.
struct Platform {
  bool cross = false;     ///< It is not this machine.
  std::string processor;  ///< "x86_64" or "aarch64", however CMake spells it.
  std::string sysroot;
  Strings find_roots;
};

inline bool is_arm(const Platform& platform) { return platform.processor == "aarch64"; }

/// A value, and where the user gave it.
struct Given {
  std::string value;  ///< Empty when nothing was given.
  std::string variable;
  bool from_environment = false;
};

struct CompilerRequest {
  Given path;              ///< Without one, the compiler is searched for.
  bool ruled_out = false;  ///< check_language() has found none.
  bool enabled = false;    ///< CMake has compiled with it, which is proof enough.
  Strings flags;
};

struct CudaRequest : CompilerRequest {
  Strings nvcc_variables;  ///< The flags in NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
  Strings toolkit_roots;
  Given host_compiler;  ///< What CMake passes to nvcc as -ccbin.
  /// Visual Studio runs nvcc in an environment of its own, which has cl.exe on the PATH.
  bool host_compiler_comes_later = false;
  /// The flags of a program's link, if the compiler has to be able to link one.
  std::optional<Strings> link_flags;
};

/// The flags that reach every compilation.
Strings common_flags(const CudaRequest& request);

/// Where the user says that cuDNN, NCCL or TensorRT is.
struct LibraryHints {
  std::vector<Given> roots;
  std::vector<Given> include_dirs;
  std::vector<Given> libraries;
};

struct LibraryRequest {
  std::array<LibraryHints, 3> hints;  ///< In the order of library_kinds.
  Strings prefixes;                   ///< CMAKE_PREFIX_PATH.
  bool may_load = true;               ///< A library may be loaded, in a child, to ask it.
};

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
  bool has_gpu_code = true;    ///< False for a target that only needs a header of its own.

  bool held_to_requirements =
      true;  ///< A dependency need not meet the project's gpuprobe_require().
  bool built_by_default = true;
  Strings optional_lists;                  ///< Those of its libraries that are for some GPUs.
  std::vector<KernelGroup> linked_groups;  ///< Its own and those of its libraries.
  std::vector<NamedGroup> groups;          ///< Those that its header tells of.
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
  bool wants_cpu_features = false;
  bool has_directml = false;
  /// False for CMake, where a plain configure would not stop at a stale variable in the
  /// environment.
  bool environment_must_be_right = true;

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

/// The arguments of gpuprobe_check_source().
struct SourceCheck {
  std::string file;  ///< Absolute. Without one, `text` is the source.
  std::string text;
  Strings flags;
};

inline bool uses_cudnn(const Request& request) {
  return request.wants_cudnn || request.requirements.cudnn;
}

}  // namespace gpuprobe::detail
