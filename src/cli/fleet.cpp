#include <algorithm>
#include "cli/commands.hpp"
#include "cli/html_page.hpp"
#include "cli/named_gpus.hpp"
#include "fleet/profile_loader.hpp"
#include "fleet/rules/fleet_groups.hpp"
#include "runtime/machine_json.hpp"

namespace gpuprobe::cli {
namespace {

std::string machine_names(const FleetGroup& group, std::size_t most) {
  Strings names;
  for (std::size_t i = 0; i < std::min(most, group.machines.size()); ++i)
    names.push_back(group.machines[i]->name);
  const std::size_t more = group.machines.size() - names.size();
  return more == 0 ? list_text(names, most) : format("{} and {} more", {join(names, ", "), more});
}

Table::Row group_row(const FleetGroup& group) {
  Strings gpus;
  Strings architectures;
  for (const Target& gpu : group.gpus) {
    gpus.push_back(
        format("{} x {}", {gpu.count, gpu.name.empty() ? "GPU" : short_gpu_name(gpu.name)}));
    append_once(architectures, gpu.arch.text());
  }
  if (group.machines[0]->has_unknown_gpu) gpus.push_back("an unknown GPU");
  const Driver driver = group.gpus.empty() ? Driver() : group.gpus[0].driver;
  return {std::to_string(group.machines.size()),
          gpus.empty() ? "no GPU" : join(gpus, ", "),
          or_dash(join(architectures, ", ")),
          or_dash(driver.version),
          or_dash(driver.cuda.str()),
          machine_names(group, 2)};
}

std::string groups_table(const std::vector<FleetGroup>& groups) {
  constexpr std::size_t most_rows = 16;
  if (groups.empty()) return {};
  Table table({">MACHINES", "GPUS", "ARCH", "DRIVER", "CUDA", "SUCH AS"});
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (i < most_rows) table.add(group_row(groups[i]));
    if (i >= most_rows) left_out += groups[i].machines.size();
  }
  table.narrow(5, output_width(), 10, Keep::start);
  table.narrow(1, output_width(), 16, Keep::start);
  return table.text() + (left_out == 0
                             ? ""
                             : format("and {} machines in {} smaller groups, which --json shows\n",
                                      {left_out, groups.size() - most_rows}));
}

Findings findings_about(const std::vector<FleetGroup>& broken) {
  constexpr std::size_t most_kinds = 10;
  Findings findings;
  FleetGroup rest;
  for (const FleetGroup& group : broken) {
    if (findings.size() == most_kinds) {
      rest.machines.insert(rest.machines.end(), group.machines.begin(), group.machines.end());
      continue;
    }
    Finding fault = with_severity(group.machines[0]->fault.value(), Severity::error);
    fault.message = format("{}: {}", {machine_names(group, 8), fault.message});
    if (fault.fix.empty()) fault.fix = "Log in there, and run `gpuprobe doctor`.";
    findings.push_back(fault);
  }
  if (!rest.machines.empty())
    add(findings, Severity::error, Code::machine_broken,
        format("{} had other faults", {machine_names(rest, 8)}), "--json has each machine's.");
  return findings;
}

void write_group(JsonWriter& json, const FleetGroup& group) {
  json.begin_object();
  json.begin_array("gpus");
  for (const Target& gpu : group.gpus) {
    json.begin_object();
    json.text("name", gpu.name);
    json.text("arch", arch_key(gpu));
    json.number("count", gpu.count);
    json.number("memory_total", gpu.memory);
    json.end();
  }
  json.end();
  write_driver(json, group.gpus.empty() ? Driver() : group.gpus[0].driver);
  json.begin_array("machines");
  for (const FleetMachine* machine : group.machines) json.text({}, machine->name);
  json.end();
  json.end();
}

std::string fleet_json(const TargetSet& set, const FleetGroups& groups, const Findings& findings) {
  JsonWriter json;
  json.flag("ok", groups.broken.empty());
  json.begin_array("groups");
  for (const FleetGroup& group : groups.working) write_group(json, group);
  json.end();
  json.begin_array("machines");
  for (const FleetMachine& machine : set.machines) {
    json.begin_object();
    json.text("name", machine.name);
    json.text("host", machine.host);
    json.flag("ok", !machine.fault);
    json.text("fault", machine.fault ? machine.fault->code : "");
    json.text("message", machine.fault ? machine.fault->message : "");
    json.end();
  }
  json.end();
  write_findings(json, findings);
  return json.finish();
}

}  // namespace

int fleet_command(const Common& common, const Strings& paths) {
  TargetSet set;
  ProfileLoader loader(set, ProfileLoader::BadFiles::counted_as_broken);
  for (const std::string& path : paths) loader.load(path);
  const FleetGroups groups = group_fleet(set);
  Findings findings = findings_about(groups.broken);
  add_all(findings, loader.findings_about_files());
  std::size_t broken = 0;
  for (const FleetGroup& group : groups.broken) broken += group.machines.size();
  if (!common.page.empty())
    write_page(common.page, "fleet", paths, fleet_json(set, groups, findings));
  if (common.json) {
    print(fleet_json(set, groups, findings));
  } else {
    print(groups_table(groups.working));
    print_findings(findings, stdout);
    print(format("\n{}, {} broken\n", {counted(set.profiles, "machine"),
                                       broken == 0 ? "none" : std::to_string(broken)}));
  }
  return broken == 0 ? exit_yes : exit_no;
}

}  // namespace gpuprobe::cli
