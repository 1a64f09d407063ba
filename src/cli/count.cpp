#include <set>
#include "cli/survey.hpp"
#include "inventory/rules/selection.hpp"
#include "machine/pci.hpp"
#include "runtime/machine_json.hpp"

namespace gpuprobe::cli {

int count_command(const Common& common, bool physical, const std::string& api) {
  Machine machine = survey_for_command(common, physical ? DirectX::ask : directx_for(api));
  int cards = 0;
  std::set<std::string> amd_slots;
  for (const Device& device : machine.devices) {
    // The partitions of an AMD card differ only in the function of their address.
    const bool may_be_partition = includes(device.apis, "kfd") && !device.pci_bus_id.empty();
    if (may_be_partition && !amd_slots.emplace(until(device.pci_bus_id, ".")).second) continue;
    if (!device.software && !is_display_only(device) && device.parent_uuid.empty()) ++cards;
  }
  const ComputeApi& chosen = choose_api(machine, api);
  const bool by_api = !common.all || !api.empty();
  const int usable = by_api ? count_served(chosen, machine.devices) : count_usable(machine.devices);
  const int count = physical ? cards : usable;
  if (count == 0) note_other_apis(machine.findings, machine, chosen.name);
  if (common.json) {
    JsonWriter json;
    json.flag("ok", count > 0);
    json.text("api", by_api ? chosen.name : "");
    json.number("usable", usable);
    json.number("physical", cards);
    write_findings(json, machine.findings);
    print(json.finish());
  } else {
    print(format("{}\n", {count}));
    if (count == 0) print_findings(machine.findings);
  }
  return machine_status(count > 0, machine.findings);
}

}  // namespace gpuprobe::cli
