// A fleet's machines, grouped by what they have.
#pragma once

#include "fleet/module.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::fleet {

struct FleetGroup {
  Targets gpus;  ///< Of the first machine, with its driver. Empty for machines without a GPU.
  std::vector<const FleetMachine*> machines;
};

struct FleetGroups {
  std::vector<FleetGroup> working;  ///< By GPUs and driver, the largest first.
  std::vector<FleetGroup> broken;   ///< By the kind of fault.
};

/// The result points into `set`.
FleetGroups group_fleet(const TargetSet& set);

}  // namespace gpuprobe::fleet
