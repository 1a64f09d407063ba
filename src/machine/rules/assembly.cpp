#include "machine/rules/assembly.hpp"

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"
#include "machine/rules/card_faults.hpp"
#include "machine/rules/diagnosis.hpp"
#include "machine/rules/visibility.hpp"

namespace gpuprobe::machine {
namespace {

bool differ(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() && a != b;
}

bool could_be(const Device& known, const Device& other) {
  if (known.vendor != other.vendor || known.software || other.software ||
      includes(known.apis, other.apis[0]) || !known.parent_uuid.empty())
    return false;
  if (differ(known.pci_bus_id, other.pci_bus_id) || differ(known.luid, other.luid)) return false;
  return !known.pci_device_id || !other.pci_device_id || known.pci_device_id == other.pci_device_id;
}

Device* find_twin(Devices& devices, const Device& other) {
  Device* by_model = nullptr;
  for (Device& known : devices) {
    if (same_device(known, other)) return &known;
    if (!by_model && could_be(known, other)) by_model = &known;
  }
  return by_model;
}

Driver describe_driver(const SourceReport& cuda, const SourceReport& nvml,
                       const Evidence& evidence) {
  Driver driver = cuda.driver;
  driver.library = evidence.library_file;
  driver.version = !nvml.driver.version.empty()      ? nvml.driver.version
                   : !evidence.kernel_module.empty() ? evidence.kernel_module
                                                     : evidence.library_version;
  // A libcuda that does not work, such as a compat one, says nothing about the real driver.
  const bool works = cuda.state == SourceReport::State::answered;
  if (nvml.driver.cuda && (!works || !driver.cuda)) driver.cuda = nvml.driver.cuda;
  if (!driver.cuda && !evidence.jetson) driver.cuda = cuda_of_driver(driver.version);
  return driver;
}

// Before Thor a Jetson's GPU has no PCI address, and its files give no UUID. There is only one.
void join_jetson(Devices& devices, const Device& jetson) {
  for (Device& device : devices) {
    const std::optional<Capability> capability = capability_of(device.compute_capability);
    if (!capability || !is_tegra(*capability)) continue;
    absorb(device, jetson);
    return;
  }
  devices.push_back(jetson);
}

}  // namespace

void join_other_api(Devices& devices, const Devices& reported) {
  for (Device other : reported) {
    Device* known = find_twin(devices, other);
    if (is_nvidia(other) || (known && includes(known->apis, "kfd"))) other.usable = false;
    if (!known) {
      devices.push_back(other);
      continue;
    }
    const bool only_numbered = known->apis[0] == "pci" || known->apis[0] == "drm";
    if (only_numbered && !other.name.empty()) known->name = other.name;
    absorb(*known, other);
  }
}

void add_other_causes(Machine& machine, const Findings& causes) {
  if (causes.empty() || count_usable(machine.devices) > 0 ||
      !find_code(machine.findings, Code::no_gpu)) {
    add_all(machine.findings, causes);
    return;
  }
  Findings ordered = causes;
  for (Finding& cause : ordered) cause.severity = Severity::error;
  for (const Finding& finding : machine.findings)
    add_all(ordered, {finding},
            has_code(finding, Code::no_gpu) ? Severity::warning : Severity::error);
  machine.findings = ordered;
}

Machine assemble_machine(const GpuReports& reports) {
  Machine machine;
  // What a driver listed before it crashed may be half the machine; the next source answers.
  if (reports.cuda.state == SourceReport::State::answered)
    join_devices(machine.devices, reports.cuda.devices);
  const bool cuda_listed = !machine.devices.empty();
  join_devices(machine.devices, reports.nvml.devices);
  for (Device& device : machine.devices)
    device.usable = device.usable && !is_lost(device, reports.nvml);
  const DeviceReport amd = with_amd_masks(reports.kfd, reports.amd_masks);
  join_devices(machine.devices, amd.devices);
  join_devices(machine.devices, reports.pci);
  if (reports.jetson) join_jetson(machine.devices, *reports.jetson);
  Evidence evidence = reports.evidence;
  evidence.directx_answered = !reports.directx.devices.empty();
  if (evidence.mask)
    mark_hidden(machine.devices, *evidence.mask, cuda_listed, evidence.in_bus_order);
  join_devices(machine.devices, reports.drm);
  join_other_api(machine.devices, reports.directx.devices);
  machine.driver = describe_driver(reports.cuda, reports.nvml, evidence);

  const Findings of_nvidia = diagnose(reports.cuda, reports.nvml, machine.devices, evidence);
  if (find_code(of_nvidia, Code::no_gpu))
    add_all(machine.findings, amd.findings);  // They are the cause.
  add_all(machine.findings, of_nvidia);
  add_all(machine.findings, amd.findings,
          count_usable(machine.devices, "nvidia") > 0 ? Severity::warning : Severity::error);
  add_other_causes(machine, reports.directx.findings);
  return machine;
}

}  // namespace gpuprobe::machine
