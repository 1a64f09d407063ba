#include "machine/rules/visibility.hpp"

namespace gpuprobe::machine {
namespace {

bool is_uuid_entry(string_view entry) {
  return starts_with(entry, "GPU-") || starts_with(entry, "MIG-");
}

// The driver reads an index as strtol() does, so "+1" and "1gpu2" are 1.
Number leading_index(string_view entry) {
  const bool negative = starts_with(entry, "-");
  if (negative || starts_with(entry, "+")) entry.remove_prefix(1);
  const Number index = parse_number(entry.substr(0, entry.find_first_not_of("0123456789")));
  return negative && index != Number(0) ? Number() : index;
}

std::string uuid_digits(string_view text) { return join(split(lower(text.substr(4)), "-"), ""); }

// After "GPU-" or "MIG-", case and dashes do not matter, nor what follows a whole UUID.
bool abbreviates(string_view entry, string_view uuid) {
  if (!is_uuid_entry(entry) || !starts_with(uuid, entry.substr(0, 4))) return false;
  const std::string whole = uuid_digits(uuid);
  const std::string given = uuid_digits(entry).substr(0, whole.size());
  return !given.empty() && starts_with(whole, given);
}

// Null for an entry that is invalid: no such index, or a prefix of no UUID or of several.
Device* masked_device(Devices& devices, string_view entry) {
  const Number wanted = leading_index(entry);
  Device* match = nullptr;
  std::int64_t index = 0;
  for (Device& device : devices) {
    if (!is_nvidia(device)) continue;
    if (abbreviates(entry, device.uuid)) {
      if (match) return nullptr;
      match = &device;
    }
    if (device.parent_uuid.empty() && wanted && *wanted == index++) return &device;
  }
  return match;
}

void hide_all(Devices& devices) {
  for (Device& device : devices) {
    if (is_nvidia(device)) device.hidden = !device.cuda_index;
  }
}

void reveal_masked(Devices& devices, string_view mask) {
  const bool by_uuid = is_uuid_entry(trim(mask));
  for (; !mask.empty(); mask = after(mask, ",")) {
    const string_view entry = trim(until(mask, ","));
    Device* device = is_uuid_entry(entry) == by_uuid ? masked_device(devices, entry) : nullptr;
    if (!device) return;
    if (!device->hidden && !device->cuda_index) {  // A repeat voids the list.
      hide_all(devices);
      return;
    }
    device->hidden = false;
  }
}

// CUDA numbers the fastest GPU first, and only CUDA knows which that is. So an index may mean any
// of them.
void reveal_all_if_unlike(Devices& devices) {
  Strings kinds;
  bool shows_any = false;
  for (const Device& device : devices) {
    if (!is_nvidia(device) || !device.parent_uuid.empty()) continue;
    append_once(kinds, device_label(device));
    shows_any |= !device.hidden;
  }
  for (Device& device : devices) {
    if (is_nvidia(device) && shows_any && kinds.size() > 1) device.hidden = false;
  }
}

// "10" for gfx1031: GPUs that differ in it have different instruction sets.
string_view gfx_generation(string_view arch) {
  return arch.size() > 5 ? arch.substr(3, arch.size() - 5) : string_view();
}

std::optional<Finding> explain_override(const Device& device) {
  if (device.arch.empty() || device.effective_arch.empty() ||
      gfx_generation(device.arch) == gfx_generation(device.effective_arch))
    return {};
  return make_finding(
      Code::override_mismatch,
      format("HSA_OVERRIDE_GFX_VERSION makes ROCm take a {} GPU for {}, whose instructions it does "
             "not have, so kernels will crash or hang",
             {device.arch, device.effective_arch}),
      format("Unset it, or name a GPU of the same generation: its value starts with {}.",
             {gfx_generation(device.arch)}));
}

// Keeps the devices that `mask` names among those that have a hip_index, and numbers them anew.
void apply_amd_mask(Devices& devices, string_view mask, bool repeat_ends_list) {
  Devices before = devices;
  for (Device& device : devices) device.hip_index.reset();
  for (std::int64_t next = 0; !mask.empty(); mask = after(mask, ",")) {
    const string_view entry = trim(until(mask, ","));
    std::size_t match = 0;
    int matches = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
      const bool by_uuid = is_uuid_entry(entry) && starts_with(lower(before[i].uuid), lower(entry));
      if (!before[i].hip_index || !(by_uuid || before[i].hip_index == parse_number(entry)))
        continue;
      match = i;
      ++matches;
    }
    if (matches != 1 || (devices[match].hip_index && repeat_ends_list)) return;
    if (!devices[match].hip_index) devices[match].hip_index = next++;
  }
}

}  // namespace

DeviceReport with_amd_masks(const DeviceReport& kfd, const AmdMasks& masks) {
  Devices devices = kfd.devices;
  std::int64_t next = 0;
  for (Device& device : devices) {
    if (device.usable) device.hip_index = next++;
  }
  Strings settings;
  if (masks.rocr) {
    apply_amd_mask(devices, *masks.rocr, true);
    settings.push_back(format("ROCR_VISIBLE_DEVICES=\"{}\"", {*masks.rocr}));
  }
  if (masks.hip) {
    apply_amd_mask(devices, *masks.hip, false);
    settings.push_back(format("{}=\"{}\"", {masks.hip_variable, *masks.hip}));
  }
  std::size_t hidden = 0;
  for (Device& device : devices) {
    device.hidden = device.usable && !device.hip_index;
    device.usable = device.hip_index.has_value();
    hidden += device.hidden ? 1 : 0;
  }
  Findings found = kfd.findings;
  for (const Device& device : devices)
    add(found, device.usable ? explain_override(device) : std::nullopt);
  if (hidden > 0) {
    add(found, hidden == devices.size() ? Severity::error : Severity::note, Code::devices_hidden,
        format("{} hides {} of the {} AMD GPUs",
               {join(settings, " with "), hidden, devices.size()}),
        "Unset it, or list valid indices.");
  }
  DeviceReport report{devices, {}};
  add_all(report.findings, found, count_usable(devices) > 0 ? Severity::warning : Severity::error);
  return report;
}

void mark_hidden(Devices& devices, string_view mask, bool cuda_listed, bool in_bus_order) {
  hide_all(devices);
  if (!cuda_listed) reveal_masked(devices, mask);
  if (!cuda_listed && !in_bus_order && !is_uuid_entry(trim(mask))) reveal_all_if_unlike(devices);
  for (const Device& instance : devices) {
    if (instance.parent_uuid.empty() || instance.hidden) continue;
    for (Device& gpu : devices) {
      if (gpu.uuid == instance.parent_uuid) gpu.hidden = false;
    }
  }
}

}  // namespace gpuprobe::machine
