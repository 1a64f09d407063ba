// A node as Kubernetes describes it, and the GPUs that a pod can get there.
#pragma once

#include <map>

#include "fleet/profile.hpp"

namespace gpuprobe::fleet {

struct KubernetesNode {
  using Entries = std::map<std::string, std::string>;

  std::string name;
  std::string processor;
  Entries labels;
  Entries capacity;
  std::optional<Entries> allocatable;
  bool is_ready = true;
};

Machine machine_of(const KubernetesNode& node);

}  // namespace gpuprobe::fleet
