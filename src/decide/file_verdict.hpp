// Whether the code in a file runs on a GPU. Each container is judged on its own, because a kernel
// can only come from the container of its own source file.
#pragma once

#include "decide/coverage.hpp"
#include "model/device_code.hpp"

namespace gpuprobe::detail {

struct Judgement {
  Verdict verdict = Verdict::no_gpu_code;
  std::int64_t served = 0;  ///< Containers.
  std::int64_t total = 0;
  Coverage obstacle;            ///< What keeps the other containers from running.
  const char* doubt = nullptr;  ///< Why the verdict is unknown, where `obstacle` does not say.
  bool dropped = false;         ///< It fails because a device link has dropped its code.
};

Judgement judge_code(const DeviceCode& code, const Target& target);

/// Adds why the code of `subject` does not surely run: an error when it fails, else a warning.
void explain(Findings& findings, const Judgement& judgement, const DeviceCode& code,
             const Target& target, string_view subject);

/// The generations on which all of the code runs: "Ampere", or "Ampere (8.6)" for a part of one.
/// With `partly`, those on which only some of it does.
Strings served_generations(const DeviceCode& code, bool partly);

}  // namespace gpuprobe::detail
