// Whose word decides the architectures: the user's own list, then GPUPROBE_TARGETS, then
// TORCH_CUDA_ARCH_LIST, then detection, then the fallback.
#pragma once

#include "build/facts.hpp"
#include "build/request.hpp"

namespace gpuprobe::build {

inline constexpr const char* torch_variable = "TORCH_CUDA_ARCH_LIST";

/// A list that the user or the project wrote.
struct OwnList {
  enum class Kind {
    none,
    native,    ///< CMake's `native`, or RAPIDS' `NATIVE`.
    portable,  ///< RAPIDS' word for every GPU.
    fixed,
  } kind = Kind::none;
  Given given;
  bool of_cmake_target = false;  ///< The project set it on a target, where no -D reaches it.
};

struct Precedence {
  OwnList cuda;
  OwnList hip;
  std::string
      replaced_default;  ///< CMake's default list, where it stood in the place of the user's.
  std::string targets;   ///< The text that names the GPUs; "native" when nothing does.
  const char* targets_source = "";
  bool targets_from_torch = false;
};

Precedence apply_precedence(const Request& request, const Compiler& compiler);
/// The variable that holds the targets.
const char* targets_variable(const Precedence& precedence);

/// The targets to plan for. Images set TORCH_CUDA_ARCH_LIST for everybody, so what cannot be built
/// of it is left out, and detection takes over when nothing is left. Throws Error for other bad
/// targets.
TargetSet usable_targets(const Request& request, const Precedence& precedence,
                         const TargetReading& reading, const Compiler& compiler,
                         Findings& findings);

/// Whether the project surely uses HIP: it says so, or names a compiler or a list for it.
bool uses_hip(const Request& request, const Precedence& precedence);

/// Whether the answer depends on this machine's GPUs.
bool needs_this_machine(const Request& request, const Precedence& precedence,
                        const TargetSet& targets);

/// Detection has found no NVIDIA GPU that the compiler supports.
struct EmptyDetection {
  bool has_own_list = false;
  bool plans_for_cuda = true;       ///< There is a compiler, or a list is wanted without one.
  bool expects_nvidia_gpu = true;   ///< Neither the targets nor the machine are AMD's alone.
  bool fallback_forbidden = false;  ///< GPUPROBE_FALLBACK is `error`.
};

/// Whether GPUPROBE_FALLBACK then has its say, be that a list or an error.
bool turns_to_fallback(const EmptyDetection& detection);
/// GPUPROBE_FALLBACK's targets, as a text to read. Empty when it forbids a fallback.
std::optional<std::string> fallback_targets(const Request& request);

/// Throws the Error for a list that cannot be read, with the name of the variable that held it.
[[noreturn]] void reject_entry_of(string_view variable, Finding failure);

}  // namespace gpuprobe::build
