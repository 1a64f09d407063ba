// From GPUs, compiler and drivers to CMAKE_CUDA_ARCHITECTURES.
#pragma once

#include "base/finding.hpp"
#include "gpu/target.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

struct Plan {
  ArchList list;
  Strings reasons;  ///< One for each entry.
  Findings findings;
};

/// The smallest list that `compiler` accepts and that gives each target its best code, with PTX for
/// the newest. A target that cannot be served is a warning when it was detected or is one of a
/// machine's several GPUs, and an error otherwise.
Plan plan_architectures(const Targets& targets, const Compiler& compiler, Specialize specialize);

/// The entry that serves `target` best; empty when there is none.
std::optional<Arch> best_entry(const Target& target, const Compiler& compiler,
                               Specialize specialize = Specialize::off);

/// Whether another toolkit might not have this finding.
bool blames_the_compiler(const Finding& finding);

/// Holds a list against the targets and their drivers. Findings are warnings, and `advice` says how
/// to get more code into the list.
void check_list(Findings& findings, const ArchList& list, const Targets& targets,
                const Compiler& compiler, string_view subject, string_view advice);

}  // namespace gpuprobe::toolchain
