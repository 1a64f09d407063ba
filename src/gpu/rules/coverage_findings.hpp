// What to tell a user whose code does not surely run on some GPUs.
#pragma once

#include "gpu/rules/coverage.hpp"

namespace gpuprobe::gpu {

/// Who built a file. Someone else's has gaps by design, and its user cannot rebuild it.
enum class Maker { user, package, nvidia };

/// The setting that gives each of `gpus` its own code.
std::string rebuild_advice(const Targets& gpus);

/// Why `subject`, which holds the architectures `built`, does not surely run on `gpus`, which all
/// have this `coverage`: an error when it fails, a warning when that is unknown. Empty when it
/// runs. `advice` says how to get code for them.
std::optional<Finding> explain(const Coverage& coverage, const Targets& gpus, string_view subject,
                               string_view built, string_view advice, Maker maker = Maker::user);
/// `driver-too-old`, for a `subject` that was built with `toolkit`. All `gpus` have one driver.
Finding explain_old_driver(string_view subject, const Version& toolkit, const Targets& gpus,
                           Maker maker = Maker::user);
/// Advises the `newer` driver, or code that `driver` can run.
std::string old_driver_fix(string_view newer, const Driver& driver, Maker maker);

}  // namespace gpuprobe::gpu
