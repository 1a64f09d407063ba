// Which features the entries of a list have. Where ptxas has been asked, it overrules the table.
#pragma once

#include "build/request.hpp"
#include "gpu/tables/features.hpp"
#include "gpu/target.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::build {

bool compiles_for(const Arch& entry, const GpuFeature& feature, const Compiler& compiler);
/// The required features that `entry` lacks.
Strings missing_features(const Arch& entry, const Requirements& requirements,
                         const Compiler& compiler);

/// Whether a required feature exists only with `a` or `f`.
bool needs_suffix(const Requirements& requirements);
/// `gpu`, so that its entry gets such a suffix if the requirements need one.
Target with_needed_suffix(Target gpu, const Requirements& requirements);

/// Whether the code for `gpu` would meet the requirements, as far as the GPU and the compiler go.
bool can_meet(const Target& gpu, const Requirements& requirements, const Compiler& compiler);

/// A target that the plan turns into exactly `entry`.
Target target_for(const Arch& entry);
/// What is left of a list of the user's when each entry has to meet the requirements.
ArchList qualified_entries(const ArchList& list, const Requirements& requirements,
                           const Compiler& compiler, Specialize specialize);

}  // namespace gpuprobe::build
