#include "toolchain/rules/hip_plan.hpp"

#include <algorithm>

#include "toolchain/compiler.hpp"

namespace gpuprobe::toolchain {

namespace {

// Clang refuses a processor with and without a mode. Code without it runs in either.
Gfx with_common_modes(const Gfx& gfx, const Targets& targets) {
  Gfx common{std::string(gfx.processor())};
  for (const std::string& mode : gfx.modes()) {
    const bool all_name_it = std::all_of(targets.begin(), targets.end(), [&](const Target& other) {
      return other.arch.gfx().processor() != gfx.processor() ||
             contains(other.arch.gfx().name, until(mode, "+-"));
    });
    if (all_name_it) common.name += ":" + mode;
  }
  return common;
}

}  // namespace

GfxList plan_hip_architectures(const Targets& targets, const GfxList& supported,
                               Findings& findings) {
  GfxList list;
  const Targets kinds = distinct(targets);
  for (const Target& target : kinds) {
    const Gfx gfx = with_common_modes(target.arch.gfx(), kinds);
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
