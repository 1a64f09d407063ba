// Finds free GPUs, and waits for them.
#pragma once

#include <functional>
#include <gpuprobe/gpuprobe.hpp>

#include "runtime/module.hpp"

namespace gpuprobe::runtime {

/// Why a GPU will not do for the job, however idle it is. Empty when it will.
using Objection = std::function<std::optional<Finding>(const Device& device, const Driver& driver)>;

/// select() among the GPUs without an `objection`, if there is one. It calls `announce_wait` with
/// the number of GPUs wanted before it first sleeps.
Selection select_announcing(const SelectOptions& options, const Objection& objection,
                            void (*announce_wait)(std::int64_t));

}  // namespace gpuprobe::runtime
