// What a set of machines asks of a build.
#pragma once

#include "fleet/module.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::fleet {

/// The machines that get their code from `entry`, in the targets' order.
Strings machines_needing(const Arch& entry, const ArchList& list, const Targets& targets);

struct ToolkitRange {
  /// The newest that has machine code for every GPU, and whose programs every driver runs. Unknown
  /// when no toolkit does.
  Version newest;
  /// The newest whose PTX every driver compiles too.
  Version newest_with_ptx;
  /// What rules out a newer one, or any.
  std::string limit;
};

ToolkitRange allowed_toolkits(const Targets& targets);

}  // namespace gpuprobe::fleet
