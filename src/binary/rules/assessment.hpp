// Will this software run on that GPU? Every command and check asks here, and none edits the answer.
#pragma once

#include "binary/rules/obstacle.hpp"
#include "binary/rules/software.hpp"

namespace gpuprobe::binary {

/// One reason why the answer is no plain yes. It points into the software that was assessed.
struct Cause {
  Effect effect = Effect::fails;
  Obstacle obstacle = Obstacle::coverage;
  Coverage coverage = {};
  const Part* part = nullptr;  ///< Null, as `file` is, where the host or a fault is the cause.
  const CodeFile* file = nullptr;
  std::int64_t served = 0;  ///< Source files of `file`.
  std::int64_t total = 0;
  const KernelsOnGpu* kernels = nullptr;  ///< With Obstacle::hollow_kernels.
  const Fault* fault = nullptr;           ///< With Obstacle::fault.
};

struct Assessment {
  Verdict verdict = Verdict::no_gpu_code;
  std::vector<Cause> causes;
  std::int64_t served = 0;  ///< Source files of all parts.
  std::int64_t total = 0;
};

Assessment assess(const Software& software, const Host& host);

/// One for each of `hosts`.
std::vector<Assessment> assess(const Software& software, const Hosts& hosts);

/// What holds on any GPU, with a `driver` that may be unknown. Without a cause, the verdict is
/// no_gpu_code.
Assessment assess_without_gpu(const Software& software, const Driver& driver);

/// That of software which has to work side by side.
Assessment joined(const std::vector<Assessment>& assessments);

/// What keeps its driver from driving the GPU at all. Nothing for a Jetson, whose driver comes with
/// JetPack, and for one that is seen at work here.
std::optional<Cause> driver_gap(const Host& host);

}  // namespace gpuprobe::binary
