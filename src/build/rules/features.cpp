#include "build/rules/features.hpp"

#include <algorithm>

#include "build/rules/qualification.hpp"
#include "gpu/rules/requirements.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::build {

bool compiles_for(const Arch& entry, const GpuFeature& feature, const Compiler& compiler) {
  const std::string key = feature_key(feature, entry);
  return includes(compiler.assembled, key) ||
         (entry_has_feature(entry, feature) && !includes(compiler.not_assembled, key));
}

Strings missing_features(const Arch& entry, const Requirements& requirements,
                         const Compiler& compiler) {
  Strings missing;
  for (const GpuFeature& feature : gpu_features) {
    if (includes(requirements.features, feature.name) && !compiles_for(entry, feature, compiler))
      missing.emplace_back(feature.name);
  }
  return missing;
}

bool needs_suffix(const Requirements& requirements) {
  return std::any_of(std::begin(gpu_features), std::end(gpu_features),
                     [&requirements](const GpuFeature& feature) {
                       return feature.needs_suffix && includes(requirements.features, feature.name);
                     });
}

Target with_needed_suffix(Target gpu, const Requirements& requirements) {
  if (needs_suffix(requirements)) gpu.suffixing = Target::Suffixing::needed;
  return gpu;
}

bool can_meet(const Target& gpu, const Requirements& requirements, const Compiler& compiler) {
  const std::optional<Arch> entry = best_entry(with_needed_suffix(gpu, requirements), compiler);
  return entry && gpu.arch.capability() >= capability_floor(requirements) &&
         shortfall(requirements, gpu).empty() &&
         missing_features(*entry, requirements, compiler).empty();
}

Target target_for(const Arch& entry) {
  Target target(entry.capability);
  target.suffix = entry.suffix;
  target.form = !entry.ptx   ? Target::Form::real_only
                : entry.real ? Target::Form::with_ptx
                             : Target::Form::ptx_only;
  return target;
}

ArchList qualified_entries(const ArchList& list, const Requirements& requirements,
                           const Compiler& compiler, Specialize specialize) {
  Targets targets;
  for (const Arch& entry : list) {
    if (can_meet(target_for(entry), requirements, compiler))
      targets.push_back(with_needed_suffix(target_for(entry), requirements));
  }
  return plan_architectures(targets, compiler, specialize).list;
}

}  // namespace gpuprobe::build
