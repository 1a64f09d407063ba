// gpuprobe_require(): the same rules hold at configure time and at startup.
#pragma once

#include "model/build.hpp"
#include "model/finding.hpp"
#include "model/target.hpp"

namespace gpuprobe::detail {

/// Reads keywords and values. The strictest of repeated ones holds. Throws Error.
Requirements parse_requirements(const Strings& words);

/// The lowest compute capability that has every required feature.
Capability feature_floor(const Requirements& requirements);
/// The lowest compute capability that can meet the requirements.
Capability capability_floor(const Requirements& requirements);

/// What a GPU lacks, as the rest of a sentence about it. Empty when nothing that is known does.
std::string shortfall(const Requirements& requirements, const Target& target);

/// Returns the targets that meet the requirements. Adds `requirement-unmet` for each named GPU that
/// does not, and for each machine that has too few that do.
Targets qualified_targets(const Requirements& requirements, const Targets& targets,
                          Findings& findings);

/// Adds `requirement-unmet` when `found` is below `needed`. `where` is empty when it is missing.
void require_version(Findings& findings, string_view title, const Version& needed,
                     const Version& found, string_view where, string_view fix);

}  // namespace gpuprobe::detail
