// The entries of GPUPROBE_TARGETS that are not paths.
#pragma once

#include "base/finding.hpp"
#include "fleet/module.hpp"
#include "gpu/target.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::fleet {

/// Adds one keyword, architecture, generation or GPU name. False when `entry` is none of these.
/// Throws Error for an ambiguous name or an impossible architecture. `compiler` vouches for
/// architectures that are newer than our tables.
bool add_target_word(TargetSet& set, string_view entry, const Compiler& compiler);

/// Throws the Error for an entry that means nothing.
[[noreturn]] void reject_target(string_view entry);

/// Whether an entry is written as a path. It then never means a GPU.
bool looks_like_path(string_view entry);

/// Adds each GPU of a name such as "Instinct MI250X/MI250". False when a part is none.
bool add_names_with_slashes(TargetSet& set, string_view entry);
/// A warning for a GPU's name that is also a family of cloud machines with another GPU.
std::optional<Finding> explain_second_meaning(string_view entry);

}  // namespace gpuprobe::fleet
