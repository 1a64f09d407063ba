#include "toolchain/rules/hip_plan.hpp"

#include "toolchain/compiler.hpp"

namespace gpuprobe::toolchain {

GfxList plan_hip_architectures(const Targets& targets, const GfxList& supported,
                               Findings& findings) {
  GfxList list;
  for (const Target& target : distinct(targets)) {
    if (is_supported(target.arch.gfx(), supported)) {
      list.push_back(target.arch.gfx());
      continue;
    }
    add(findings,
        target.machine == this_machine || target.optional ? Severity::warning : Severity::error,
        Code::compiler_too_old,
        format("the HIP compiler has no device library for {}", {gpu_label(target)}),
        "Use a ROCm release that supports it.");
  }
  return acceptable_list(list);
}

}  // namespace gpuprobe::toolchain
