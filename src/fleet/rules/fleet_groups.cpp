#include "fleet/rules/fleet_groups.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace gpuprobe::fleet {
namespace {

// The message about a file starts with its name and a position.
std::string kind_of_fault(const Finding& fault) {
  return format("{} {}",
                {fault.code,
                 has_code(fault, Code::bad_profile) ? after(fault.message, ": ") : fault.message});
}

void add_to_group(std::vector<FleetGroup>& groups, std::map<std::string, std::size_t>& places,
                  const std::string& key, const FleetMachine& machine,
                  const std::vector<const Target*>& gpus) {
  const auto [place, is_new] = places.try_emplace(key, groups.size());
  FleetGroup& group = is_new ? groups.emplace_back() : groups[place->second];
  for (std::size_t i = 0; is_new && i < gpus.size(); ++i) group.gpus.push_back(*gpus[i]);
  group.machines.push_back(&machine);
}

}  // namespace

FleetGroups group_fleet(const TargetSet& set) {
  std::unordered_map<string_view, std::vector<const Target*>> gpus_by_machine;
  for (const Targets* targets : {&set.nvidia, &set.amd}) {
    for (const Target& gpu : *targets) gpus_by_machine[gpu.machine].push_back(&gpu);
  }
  FleetGroups groups;
  std::map<std::string, std::size_t> working;
  std::map<std::string, std::size_t> broken;
  for (const FleetMachine& machine : set.machines) {
    if (machine.fault) {
      add_to_group(groups.broken, broken, kind_of_fault(*machine.fault), machine, {});
      continue;
    }
    const std::vector<const Target*>& gpus = gpus_by_machine[machine.name];
    std::string key = machine.has_unknown_gpu ? "?" : "";
    for (const Target* gpu : gpus)
      key += format("{} {} {} {} {};", {gpu->count, gpu->name, gpu->arch.text(),
                                        gpu->driver.version, gpu->driver.cuda});
    add_to_group(groups.working, working, key, machine, gpus);
  }
  for (std::vector<FleetGroup>* list : {&groups.working, &groups.broken})
    std::stable_sort(list->begin(), list->end(), [](const FleetGroup& a, const FleetGroup& b) {
      return a.machines.size() > b.machines.size();
    });
  return groups;
}

}  // namespace gpuprobe::fleet
