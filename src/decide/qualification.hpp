// Which targets a build with requirements is for.
#pragma once

#include "model/build.hpp"
#include "model/finding.hpp"
#include "model/target.hpp"

namespace gpuprobe::detail {

/// The lowest compute capability that has every required feature.
Capability feature_floor(const Requirements& requirements);
/// The lowest compute capability that can meet the requirements.
Capability capability_floor(const Requirements& requirements);

/// Returns the targets that meet the requirements. Adds `requirement-unmet` for each named GPU that
/// does not, and for each machine that has too few that do.
Targets qualified_targets(const Requirements& requirements, const Targets& targets,
                          Findings& findings);

}  // namespace gpuprobe::detail
