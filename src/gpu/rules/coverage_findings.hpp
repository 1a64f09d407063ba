// What to tell a user whose code does not surely run on some GPUs.
#pragma once

#include "gpu/rules/coverage.hpp"

namespace gpuprobe::gpu {

/// What is wrong, without what to do about it.
struct Problem {
  Code code;
  std::string message;
};

/// Why `subject`, which holds the architectures `built`, does not surely run on `gpus`. They all
/// have this `coverage` and one driver.
Problem describe(const Coverage& coverage, const Gpus& gpus, string_view subject, string_view built,
                 const JitRules& jit = {});

/// The same for a list that is yet to be built: an error when it fails, a warning when that is
/// unknown, and nothing when it runs. `advice` says how to get code for the GPU.
std::optional<Finding> explain(const Coverage& coverage, const Gpu& gpu, string_view subject,
                               string_view built, string_view advice);

/// `driver-too-old`, for a `compiler` of this `toolkit`.
Finding explain_old_driver(string_view compiler, const Version& toolkit, const Gpu& gpu);

/// A sentence on forward compatibility, with a space before it. Empty unless each of `gpus` can get
/// a driver for `cuda` in that way.
std::string compat_advice(const Version& cuda, const Gpus& gpus);

}  // namespace gpuprobe::gpu
