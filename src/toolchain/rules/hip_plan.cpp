#include "toolchain/rules/hip_plan.hpp"

#include <algorithm>

#include "toolchain/compiler.hpp"

namespace gpuprobe::toolchain {

GfxList plan_hip_architectures(const Targets& targets, const GfxList& supported,
                               Findings& findings) {
  GfxList list;
  for (const Target& target : distinct(targets)) {
    const Gfx& gfx = target.arch.gfx();
    if (is_supported(gfx, supported)) {
      const auto place = std::lower_bound(list.begin(), list.end(), gfx);
      if (place == list.end() || *place != gfx) list.insert(place, gfx);
      continue;
    }
    add(findings,
        target.machine == this_machine || target.optional ? Severity::warning : Severity::error,
        Code::compiler_too_old,
        format("the HIP compiler has no device library for {}", {gpu_label(target)}),
        "Use a ROCm release that supports it.");
  }
  return list;
}

}  // namespace gpuprobe::toolchain
