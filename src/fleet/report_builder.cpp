#include "fleet/report_builder.hpp"

#include <algorithm>

#include "fleet/names/gpu_lookup.hpp"
#include "gpu/device.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::fleet {

void ReportBuilder::take_whole(const Machine& machine, string_view label, Scheduler scheduler) {
  end_machine();
  sink_.take(machine, !label.empty() ? label : section_.empty() ? label_ : section_, scheduler);
  ++machines_;
}

bool ReportBuilder::add_gpu(Device gpu, const Driver& driver, string_view host, const char* where) {
  gpu.vendor = "nvidia";
  gpu.usable = true;
  if (gpu.arch.empty() && !machine_.devices.empty() && machine_.devices.back().name == gpu.name) {
    if (const std::optional<Capability> same =
            capability_of(machine_.devices.back().compute_capability))
      set_capability(gpu, *same);
  }
  if (const std::string problem = gpu.arch.empty() ? identify_by_name(gpu) : ""; !problem.empty())
    throw SyntaxError{where, problem};

  bool is_next = machine_.hostname != host ||
                 (!machine_.devices.empty() && machine_.driver.version != driver.version);
  for (const Device& known : machine_.devices) {
    if (!gpu.uuid.empty() && known.uuid == gpu.uuid) return false;  // A later sample of --loop.
    is_next |= gpu.nvml_index && known.nvml_index == gpu.nvml_index;
  }
  if (is_next) end_machine();
  machine_.driver = driver;
  machine_.hostname = host;
  add_reported_device(machine_, gpu, where);
  return true;
}

Device* ReportBuilder::find_card(const Number& index) {
  const auto card = std::find_if(
      machine_.devices.rbegin(), machine_.devices.rend(), [&index](const Device& device) {
        return device.parent_uuid.empty() && (!index || device.nvml_index == index);
      });
  return card == machine_.devices.rend() ? nullptr : &*card;
}

void ReportBuilder::split_gpu(const Number& index) {
  if (Device* card = find_card(index)) card->usable = false;
}

void ReportBuilder::add_slice(const Number& index, string_view profile, const Number& memory,
                              const char* where) {
  Device* card = find_card(index);
  if (!card) throw SyntaxError{where, "this MIG slice follows no GPU"};
  card->usable = false;
  Device slice = *card;
  slice.usable = true;
  slice.name = profile.empty() ? format("{} MIG {} MiB", {card->name, memory.value_or(0) >> 20U})
                               : format("{} MIG {}", {card->name, profile});
  slice.parent_uuid = card->uuid.empty() ? "unknown" : card->uuid;
  slice.uuid.clear();
  slice.memory_total = memory;
  add_reported_device(machine_, slice, where);
}

void ReportBuilder::set_processor(string_view name) {
  machine_.cpu.architecture = normal_processor(name);
}

bool ReportBuilder::has_seen(const Device& gpu, string_view host) const {
  return machine_.hostname == host &&
         std::any_of(machine_.devices.begin(), machine_.devices.end(), [&gpu](const Device& known) {
           return (gpu.nvml_index && known.nvml_index == gpu.nvml_index) || same_device(known, gpu);
         });
}

void ReportBuilder::add_failed_gpu(string_view message, string_view host) {
  if (!host.empty() && machine_.hostname != host) {
    end_machine();
    machine_.hostname = host;
  }
  if (machine_.findings.empty())
    add(machine_.findings, Severity::error, Code::gpu_lost, message.substr(0, 200), "");
}

void ReportBuilder::add_failure(string_view line) {
  if (contains(line, "device handle")) {
    add_failed_gpu(line, {});
    return;
  }
  // Where nothing says whose the lines are, an error is a machine of its own.
  const bool stands_alone = label_.empty() && section_.empty();
  if (stands_alone) end_machine();
  if (machine_.findings.empty())
    add(machine_.findings, Code::driver_error, line.substr(0, 200), "");
  if (stands_alone) end_machine();
}

void ReportBuilder::begin_section(string_view host) {
  finish();
  section_ = host;
  machines_before_section_ = machines_;
}

void ReportBuilder::begin_machine() {
  if (!machine_.devices.empty()) end_machine();
}

void ReportBuilder::finish() {
  end_machine();
  if (section_.empty() || machines_ > machines_before_section_) return;
  add(machine_.findings, Code::driver_error, "it gave no report", "");
  end_machine();
}

void ReportBuilder::end_machine() {
  if (machine_.devices.empty() && machine_.findings.empty()) return;
  complete_driver(machine_);
  if (!machine_.devices.empty() && count_usable(machine_.devices) == 0)
    add(machine_.findings, Code::gpu_unavailable, "its GPUs are in MIG mode, and have no instance",
        "Create one with `nvidia-smi mig -cgi PROFILE -C`, or turn MIG off.");
  sink_.take(machine_,
             !machine_.hostname.empty() ? machine_.hostname
             : section_.empty()         ? label_
                                        : section_,
             Scheduler::none);
  machine_ = {};
  ++machines_;
}

std::string normal_processor(string_view name) {
  const std::string word = lower(name);
  if (is_one_of(word, {"amd64", "x86_64", "x86-64", "x64"})) return "x86_64";
  if (is_one_of(word, {"arm64", "aarch64"})) return "aarch64";
  return word == "ppc64le" ? word : "";
}

std::string identify_by_name(Device& device) {
  const bool is_cut = ends_with(device.name, "...");
  const Targets found =
      is_cut ? lookup_gpu_by_start(string_view(device.name).substr(0, device.name.size() - 3))
             : lookup_gpu(device.name);
  if (found.size() != 1) {
    return format(is_cut ? "the name \"{}\" is cut short, so it does not say which GPU this is"
                  : found.empty()
                      ? "the GPU \"{}\" is not known by name, and no compute capability is given"
                      : "\"{}\" was sold with several chips, and no compute capability is given",
                  {device.name.substr(0, 200)});
  }
  const GpuArch& arch = found[0].arch;
  device.vendor = vendor_key(arch.vendor());
  if (arch.is_nvidia()) {
    set_capability(device, arch.capability());
  } else {
    device.arch = arch.gfx().name;
  }
  return {};
}

void add_reported_device(Machine& machine, const Device& device, const char* where) {
  if (machine.devices.size() == max_devices)
    throw SyntaxError{where,
                      format("the machine has more than the limit of {} devices", {max_devices})};
  machine.devices.push_back(device);
}

void complete_driver(Machine& machine) {
  // Before Thor, a Jetson's driver has numbers of its own: JetPack 6 has 540 with CUDA 12.2
  // to 12.6.
  const bool is_jetson =
      std::any_of(machine.devices.begin(), machine.devices.end(), [](const Device& device) {
        const std::optional<Capability> capability = capability_of(device.compute_capability);
        return capability && is_tegra(*capability) && *capability < sm(100);
      });
  if (!machine.driver.cuda && !is_jetson)
    machine.driver.cuda = cuda_of_driver(machine.driver.version);
}

}  // namespace gpuprobe::fleet
