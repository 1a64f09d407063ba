#include "gpu/target.hpp"

namespace gpuprobe::gpu {

bool treated_alike(const Target& a, const Target& b) {
  return treated_alike(static_cast<const Gpu&>(a), b) && a.form == b.form && a.suffix == b.suffix &&
         a.suffixing == b.suffixing && a.optional == b.optional;
}

void append_all(Targets& targets, const Targets& more) {
  targets.insert(targets.end(), more.begin(), more.end());
}

bool only_amd(const TargetSet& set) { return set.nvidia.empty() && !set.native && !set.portable; }

}  // namespace gpuprobe::gpu
