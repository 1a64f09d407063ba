// Which targets a build with requirements is for.
#pragma once

#include "base/finding.hpp"
#include "build/module.hpp"
#include "gpu/build.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::build {

/// The lowest compute capability that has every required feature.
Capability feature_floor(const Requirements& requirements);
/// The lowest compute capability that can meet the requirements.
Capability capability_floor(const Requirements& requirements);

/// Returns the targets that meet the requirements. Adds `requirement-unmet` for each named GPU that
/// does not, and for each machine that has too few that do.
Targets qualified_targets(const Requirements& requirements, const Targets& targets,
                          Findings& findings);

}  // namespace gpuprobe::build
