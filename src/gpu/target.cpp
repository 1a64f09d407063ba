#include "gpu/target.hpp"

#include <algorithm>

#include "gpu/device.hpp"

namespace gpuprobe::gpu {

bool treated_alike(const Target& a, const Target& b) {
  return a.arch == b.arch && a.driver.cuda == b.driver.cuda && a.form == b.form &&
         a.suffix == b.suffix && a.suffixing == b.suffixing && a.optional == b.optional &&
         a.machine.empty() == b.machine.empty();
}

std::string target_label(const Target& target) {
  const std::string kind = target.arch.text();
  std::string label = !target.name.empty()      ? format("{} ({})", {target.name, kind})
                      : target.arch.is_nvidia() ? format("compute capability {}", {kind})
                                                : kind;
  if (target.machine.empty() || target.machine == this_machine) return label;
  return format(target.others ? "{} on {} and {} more" : "{} on {}",
                {label, target.machine, target.others});
}

std::string target_labels(const Targets& targets) {
  Strings labels;
  for (const Target& target : targets) append_once(labels, target_label(target));
  return list_text(labels, 5);
}

Target make_target(const Device& device, const Driver& driver, string_view machine) {
  Target target;
  target.name = device.name;
  target.machine = machine;
  target.memory = device.memory_total;
  target.shared_memory_optin = device.shared_memory_per_block_optin;
  target.warp_size = device.warp_size;
  if (is_nvidia(device)) {
    target.arch = capability_of(device.compute_capability).value();
    target.driver = driver;
    target.pci_device_id = device.pci_device_id;
  } else {
    target.arch = Gfx{device.effective_arch.empty() ? device.arch : device.effective_arch};
  }
  return target;
}

bool only_amd(const TargetSet& set) { return set.nvidia.empty() && !set.native && !set.portable; }

Targets distinct_targets(const Targets& targets) {
  Targets distinct;
  for (const Target& target : targets) {
    std::size_t i = 0;
    while (i < distinct.size() && !treated_alike(distinct[i], target)) ++i;
    if (i == distinct.size()) {
      distinct.push_back(target);
    } else {
      distinct[i].others += 1 + target.others;
    }
  }
  return distinct;
}

Targets machine_targets(const Machine& machine, Vendor vendor, string_view name) {
  enum class Standing { not_counted, hidden, unusable, usable };
  const auto standing = [vendor](const Device& device) {
    if (device.vendor != vendor_key(vendor) || device.arch.empty()) return Standing::not_counted;
    return device.usable ? Standing::usable : device.hidden ? Standing::hidden : Standing::unusable;
  };
  Standing best = Standing::hidden;
  for (const Device& device : machine.devices) best = std::max(best, standing(device));
  Targets targets;
  for (const Device& device : machine.devices) {
    if (standing(device) != best) continue;
    const Target target = make_target(device, machine.driver, name);
    if (!targets.empty() && targets.back().name == target.name &&
        targets.back().memory == target.memory && treated_alike(targets.back(), target)) {
      ++targets.back().count;
    } else {
      targets.push_back(target);
    }
  }
  return targets;
}

Targets nvidia_targets(const Targets& targets) {
  Targets found;
  for (const Target& target : targets) {
    if (target.arch.is_nvidia()) found.push_back(target);
  }
  return found;
}

int count_gpus(const Targets& targets) {
  int count = 0;
  for (const Target& target : targets) count += target.count;
  return count;
}

void append_all(Targets& targets, const Targets& more) {
  targets.insert(targets.end(), more.begin(), more.end());
}

}  // namespace gpuprobe::gpu
