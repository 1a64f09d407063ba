#include "toolchain/rules/portable.hpp"

#include <algorithm>

#include "gpu/rules/coverage.hpp"
#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::toolchain {
namespace {

std::int64_t least_shared_memory_from(Capability first, const std::vector<Capability>& gpus) {
  std::int64_t least = shared_memory_optin(first);
  for (const Capability gpu : gpus) {
    if (real_fit({first}, gpu, {}) == Fit::yes) least = std::min(least, shared_memory_optin(gpu));
  }
  return least;
}

}  // namespace

Compiler generic_compiler() {
  Compiler compiler;
  for (const Architecture& known : architectures) {
    if (known.last_toolkit) continue;
    merge(compiler.supported, machine_code(known.capability));
    if (known.capability >= first_with_arch_suffix)
      merge(compiler.supported, machine_code(known.capability, 'a'));
    if (known.capability >= first_with_family_suffix)
      merge(compiler.supported, machine_code(known.capability, 'f'));
  }
  return compiler;
}

std::vector<Capability> portable_gpus(const Compiler& compiler, bool arm) {
  std::vector<Capability> gpus;
  for (const Arch& arch : compiler.supported) {
    if (!arch.suffix && (is_discrete(arch.capability) || (arm && is_tegra(arch.capability))))
      gpus.push_back(arch.capability);
  }
  return gpus;
}

Targets portable_targets(const std::vector<Capability>& gpus, const Compiler& compiler,
                         Specialize specialize) {
  Targets targets;
  std::optional<Target> first_of_major;
  for (const Capability gpu : gpus) {
    if (is_tegra(gpu)) {
      targets.emplace_back(gpu, "Jetson");
      continue;
    }
    const bool one_gpu_only = specialize == Specialize::arch && accepts(compiler, gpu, 'a');
    if (first_of_major && first_of_major->arch.capability().major == gpu.major) {
      if (one_gpu_only) targets.emplace_back(gpu);
      continue;
    }
    Target target(gpu, format("the {}.x GPUs", {gpu.major}));
    target.shared_memory_optin = least_shared_memory_from(gpu, gpus);
    first_of_major = target;
    // Members of its major that the compiler does not know need the plain code.
    if (one_gpu_only && gpu >= first_with_family_suffix) {
      targets.push_back(target);
      targets.back().form = Target::Form::real_only;
      targets.back().suffixing = Target::Suffixing::never;
      target.name.clear();
    }
    targets.push_back(target);
  }
  // PTX with a suffix reaches no later generation.
  if (first_of_major && best_entry(*first_of_major, compiler, specialize).value().suffix) {
    first_of_major->form = Target::Form::ptx_only;
    first_of_major->suffixing = Target::Suffixing::never;
    first_of_major->name = "later GPUs";
    targets.push_back(*first_of_major);
  }
  return targets;
}

Targets portable_targets_with_suffix(const std::vector<Capability>& gpus, const Compiler& compiler,
                                     Specialize specialize) {
  Targets targets;
  ArchList list;
  for (const Capability gpu : gpus) {
    Target target(gpu);
    if (verdict_of(cover(list, {}, target)) == Verdict::runs) continue;
    target.suffixing = Target::Suffixing::needed;
    merge(list, best_entry(target, compiler, specialize).value());
    targets.push_back(target);
  }
  return targets;
}

Targets portable_hip_targets(const GfxList& supported) {
  Targets targets;
  for (const AmdGpus& known : amd_gpus) {
    const Gfx gfx{known.gfx};
    if (known.portable && is_supported(gfx, supported)) targets.emplace_back(gfx);
  }
  return targets;
}

ArchList expand_all(string_view word, const Compiler& compiler) {
  if (word != "all" && word != "all-major") return {};
  ArchList list;
  for (const Arch& arch : compiler.supported) {
    if (!arch.suffix && (word == "all" || list.empty() || arch.capability.minor == 0))
      merge(list, machine_code(arch.capability));
  }
  merge(list, Arch{{list.back().capability.major, 0}, 0, true, true});
  return list;
}

}  // namespace gpuprobe::toolchain
