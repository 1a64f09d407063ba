#include <algorithm>

#include "base/os/environment.hpp"
#include "cli/commands.hpp"
#include "cli/survey.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "gpu/tables/releases.hpp"
#include "inventory/rules/selection.hpp"
#include "machine/pci.hpp"

namespace gpuprobe::cli {
namespace {

Table::Cell device_state(const Device& device, const Devices& devices) {
  if (device.software) return {"software", Colour::dim};
  if (device.usable) return {device.integrated ? "usable, integrated" : "usable", Colour::good};
  if (is_display_only(device)) return {"display only", Colour::dim};
  if (device.hidden) return {"hidden", Colour::warning};
  if (runs_directml(device)) return {"DirectML only", Colour::warning};
  for (const Device& other : devices) {
    if (!device.uuid.empty() && other.parent_uuid == device.uuid)
      return {"split by MIG", Colour::dim};
  }
  return is_nvidia(device) || device.vendor == "amd" ? Table::Cell("unusable", Colour::bad)
                                                     : Table::Cell("present", Colour::dim);
}

std::string pci_text(const Device& device) {
  if (!device.pci_vendor_id || !device.pci_device_id) return or_dash(device.pci_bus_id);
  const std::string ids =
      format("[{}:{}]", {hex(static_cast<std::uint64_t>(*device.pci_vendor_id), 4),
                         hex(static_cast<std::uint64_t>(*device.pci_device_id), 4)});
  return device.pci_bus_id.empty() ? ids : format("{} {}", {device.pci_bus_id, ids});
}

std::string arch_text(const Device& device) {
  if (device.compute_capability) return device.compute_capability.str();
  return device.effective_arch.empty() ? or_dash(device.arch)
                                       : format("{} as {}", {device.arch, device.effective_arch});
}

std::string device_table(const Machine& machine, bool all) {
  if (machine.devices.empty())
    return is_cuda_machine(machine) ? "Cannot tell which GPUs there are.\n" : "No GPU found.\n";
  Strings titles{"DEVICE",  ">NVML", "NAME", "ARCH",    ">FREE",
                 ">MEMORY", ">LOAD", "PCI",  "TOOLKIT", "STATE"};
  if (all) titles.push_back("APIS");
  Table table(titles);
  for (const Device& device : machine.devices) {
    const std::string& support = device.toolkit_support;
    Table::Row row{or_dash(device_address(device)),
                   device.nvml_index ? format("{}", {*device.nvml_index}) : "-",
                   or_dash(device.name),
                   arch_text(device),
                   size_or_dash(device.memory_free),
                   size_or_dash(device.memory_total),
                   load_text(device),
                   pci_text(device),
                   {or_dash(support), support == "unsupported" ? Colour::bad
                                      : support == "jit"       ? Colour::warning
                                                               : Colour::none},
                   device_state(device, machine.devices)};
    if (all) row.emplace_back(join(device.apis, ","));
    table.add(row);
  }
  const bool toolkit_matters =
      std::any_of(machine.devices.begin(), machine.devices.end(), [](const Device& device) {
        return is_one_of(device.toolkit_support, {"unsupported", "jit"});
      });
  for (const char* title : {"PCI", toolkit_matters ? "" : "TOOLKIT", "NVML", "FREE"})
    table.drop(title, output_width());
  table.narrow(1, output_width(), 12, Keep::end);
  return table.text();
}

std::string software_table(const Machine& machine) {
  Table table;
  const auto add_row = [&table](const char* title, const std::string& version,
                                const std::string& path) {
    table.add(
        {{title, Colour::bold},
         version.empty() && path.empty() ? Table::Cell("not found", Colour::dim) : or_dash(version),
         {path, Colour::dim}});
  };
  const Driver& driver = machine.driver;
  add_row("Driver",
          driver.cuda ? std::string(trim(format("{} (CUDA {})", {driver.version, driver.cuda})))
                      : driver.version,
          driver.library);
  add_row("Toolkit", machine.toolkit.version.str(), machine.toolkit.compiler);
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = machine.libraries.*kind.member;
    add_row(kind.title, library.version.str(), library.path);
  }
  const Cpu& cpu = machine.cpu;
  table.narrow(2, output_width(), 24, Keep::end);
  return format("{}{}       {}, {}\n", {table.text(), paint("CPU", Colour::bold),
                                        printable(cpu.model.empty() ? cpu.architecture : cpu.model),
                                        counted(cpu.threads.value_or(1), "thread")});
}

}  // namespace

int list_command(const Common& common) {
  // On Windows, DirectX is the only source for other vendors' cards.
  Machine machine = survey_for_command(common, on_windows ? DirectX::ask : DirectX::as_last_resort);
  const bool unanswered = machine.devices.empty() && driver_gave_no_answer(machine);
  describe_software_from_files(machine);
  if (common.json) {
    print(to_json(machine));
  } else {
    print(format("{}\n{}", {device_table(machine, common.all), software_table(machine)}));
    Findings findings;
    add_all(findings, machine.findings, Severity::warning);  // The report itself was made.
    print_findings(findings);
  }
  return unanswered ? exit_cannot_tell : exit_yes;
}

}  // namespace gpuprobe::cli
