#include "machine/rules/card_faults.hpp"

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::machine {
namespace {

std::optional<Finding> bound_to_another_driver(const Device& device, const std::string& card) {
  const std::string& bound = device.kernel_driver;
  if (bound.empty() || starts_with(bound, "nvidia")) return {};
  return make_finding(
      Code::wrong_kernel_driver,
      format("{} is bound to the kernel driver {}, and CUDA needs nvidia", {card, bound}),
      starts_with(bound, "vfio") || bound == "pci-stub"
          ? "The card is reserved for a virtual machine. Use it there, or take its id out of the "
            "vfio-pci options and reboot."
          : "Install NVIDIA's driver, blacklist the other module, rebuild the initramfs and "
            "reboot.");
}

std::optional<Finding> unsupported_by_driver(const Device& device, const std::string& card,
                                             const Evidence& evidence) {
  const std::optional<Capability> capability = capability_of(device.compute_capability);
  if (!capability || device.nvml_index || device.cuda_index || device.integrated) return {};
  // The module does not even load on a machine whose only card it has dropped.
  const std::string& driver =
      evidence.kernel_module.empty() ? evidence.library_version : evidence.kernel_module;
  const Number last = last_driver_branch_for(*capability);
  if (driver_has_dropped(driver, *capability)) {
    return make_finding(
        Code::driver_dropped_gpu, format("driver {} no longer supports {}", {driver, card}),
        format("Install the proprietary driver of branch {}, the last that does, and reboot.",
               {last.value_or(0)}));
  }
  if (*capability < first_with_open_module && evidence.open_module) {
    return make_finding(
        Code::driver_dropped_gpu,
        format("the open kernel module {} is loaded, which does not support {}", {driver, card}),
        format("Install the proprietary driver, of branch {} or older, and reboot.",
               {last.value_or(0)}));
  }
  if (*capability < first_needing_open_module || evidence.kernel_module.empty() ||
      evidence.open_module)
    return {};
  return make_finding(
      Code::open_module_required,
      format("{} needs the open kernel module, but the proprietary {} is loaded", {card, driver}),
      "Install the driver's open variant (nvidia-open, or a package ending in -open) and reboot.");
}

}  // namespace

bool is_lost(const Device& device, const SourceReport& nvml) {
  return nvml.has_lost_gpu && is_nvidia(device) && !device.nvml_index &&
         (device.cuda_index || device.kernel_driver == "nvidia");
}

Findings diagnose_cards(const SourceReport& cuda, const SourceReport& nvml, const Devices& devices,
                        const Evidence& evidence) {
  Findings findings;
  for (const Device& device : devices) {
    if (!is_nvidia(device) || device.usable) continue;
    const std::string card = format("{} at {}", {device_label(device), device.pci_bus_id});
    std::optional<Finding> cause = bound_to_another_driver(device, card);
    if (!cause) cause = unsupported_by_driver(device, card, evidence);
    if (!cause && is_lost(device, nvml)) {
      cause = with_severity(
          make_finding(Code::gpu_lost, format("{} is lost: it does not answer its driver", {card}),
                       "Look for Xid errors in the kernel log (dmesg), check the card's power and "
                       "seating, and reboot."),
          Severity::error);
    }
    if (!cause && device.cuda_index && cuda.state == SourceReport::State::answered) {
      cause = make_finding(Code::gpu_unavailable,
                           format("{} is in the compute mode Prohibited", {card}),
                           "An administrator can allow its use with: nvidia-smi -c DEFAULT");
    }
    add(findings, cause);
  }
  return findings;
}

}  // namespace gpuprobe::machine
