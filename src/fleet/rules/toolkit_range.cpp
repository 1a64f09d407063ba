#include "fleet/rules/toolkit_range.hpp"

#include <map>

#include "gpu/rules/coverage.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::fleet {
namespace {

// Why a toolkit does not suit a GPU and its driver; empty when it does.
std::string toolkit_obstacle(const Version& toolkit, const Target& target) {
  if (driver_is_too_old(target.driver, toolkit)) {
    return format("{} has {}", {gpu_label(target), driver_label(target.driver)});
  }
  for (const Architecture& known : architectures) {
    if (toolkit_supports(toolkit, known) &&
        real_fit({known.capability}, target.arch.capability(), {}) != Fit::no)
      return {};
  }
  return format("toolkit {} has no machine code for {}", {toolkit, gpu_label(target)});
}

}  // namespace

Strings machines_needing(const Arch& entry, const ArchList& list, const Targets& targets) {
  std::map<Capability, bool> uses_entry;
  Strings machines;
  for (const Target& target : targets) {
    const auto [known, is_new] = uses_entry.try_emplace(target.arch.capability());
    if (is_new) {
      const std::optional<Arch> used = serving_entry(list, target.arch.capability());
      known->second = used && used->capability == entry.capability && used->suffix == entry.suffix;
    }
    if (known->second && !target.machine.empty() &&
        (machines.empty() || machines.back() != target.machine))
      machines.push_back(target.machine);
  }
  return machines;
}

ToolkitRange allowed_toolkits(const Targets& targets) {
  const Targets kinds = distinct(targets);
  ToolkitRange range;
  std::string first_obstacle;  // Since the last toolkit that suits.
  for (const CudaRelease& release : cuda_releases) {
    if (!release.has_toolkit) continue;
    std::string obstacle;
    bool ptx_works = true;
    for (const Target& target : kinds) {
      if (obstacle.empty()) obstacle = toolkit_obstacle(release.cuda, target);
      ptx_works =
          ptx_works && (!target.driver.cuda || target.driver.cuda >= cuda_for_ptx(release.ptx));
    }
    if (!obstacle.empty()) {
      if (first_obstacle.empty()) first_obstacle = obstacle;
      continue;
    }
    first_obstacle.clear();
    range.newest = release.cuda;
    if (ptx_works) range.newest_with_ptx = release.cuda;
  }
  if (first_obstacle.empty()) return range;
  range.limit = first_obstacle;
  if (range.newest) return range;
  // Old toolkits lack the newest GPU, and from some release on something else stands in the way.
  for (const Target& target : kinds) {
    const Architecture* known = find_architecture(target.arch.capability());
    for (const Target& other : known ? kinds : Targets()) {
      const std::string conflict = toolkit_obstacle(known->first_toolkit, other);
      if (other.arch.capability() <= target.arch.capability() && !conflict.empty() &&
          known->first_toolkit >= cuda_releases[0].cuda) {
        range.limit = format("{} needs toolkit {}, but {}",
                             {gpu_label(target), known->first_toolkit, conflict});
      }
    }
  }
  return range;
}

}  // namespace gpuprobe::fleet
