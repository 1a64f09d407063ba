// Whether the code in a file runs on a GPU. Each fat binary is judged on its own, because a kernel
// can only come from the fat binary of its own source file.
#pragma once

#include "binary/device_code.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::binary {

struct Judgement {
  Verdict verdict = Verdict::no_gpu_code;
  std::int64_t served = 0;  ///< Fat binaries.
  std::int64_t total = 0;
  Coverage obstacle;            ///< What keeps the other fat binaries from running.
  const char* doubt = nullptr;  ///< Why the verdict is unknown, where `obstacle` does not say.
  bool dropped = false;         ///< It fails because a device link has dropped its code.
};

Judgement judge_code(const DeviceCode& code, const Target& target);

/// Takes back a `partial` where all code that lacks the GPU has the suffix `a` or `f`, and so is
/// evidently meant for other GPUs. A build knows what it meant, and has no need of this.
Judgement excuse_suffixed_code(const Judgement& judgement, const DeviceCode& code,
                               const Target& target);

/// judge_code() with suffixed code excused, which is what `gpuprobe check` says.
Verdict verdict_from_file_alone(const DeviceCode& code, const Target& target);

/// How many major versions, or AMD architectures, the widest list of registered machine code
/// reaches.
std::size_t trunk_width(const DeviceCode& code, Vendor vendor);

/// The first CUDA version whose driver runs the machine code. Unknown when the file does not say.
Version oldest_driver_for(const DeviceCode& code);

/// The generations on which all of the code runs: "Ampere", or "Ampere (8.6)" for a part of one.
/// With `partly`, those on which only some of it does.
Strings served_generations(const DeviceCode& code, bool partly);

}  // namespace gpuprobe::binary
