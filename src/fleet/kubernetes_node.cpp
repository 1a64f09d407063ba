#include "fleet/kubernetes_node.hpp"

#include <algorithm>

#include "fleet/names/name_facts.hpp"
#include "fleet/report_builder.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

using Entries = KubernetesNode::Entries;

constexpr string_view slice_resource = "nvidia.com/mig-";

// The first of these that the node has.
std::string label_of(const KubernetesNode& node, std::initializer_list<string_view> keys) {
  for (const string_view key : keys) {
    if (const auto found = node.labels.find(std::string(key)); found != node.labels.end())
      return found->second;
  }
  return {};
}

// A version that is spread over several labels: nvidia.com/<stem>.major and so on.
std::string version_in_labels(const KubernetesNode& node, const char* stem) {
  Strings parts;
  for (const char* part : {"major", "minor", "rev"}) {
    const std::string value = label_of(node, {format("nvidia.com/{}.{}", {stem, part})});
    if (!value.empty()) parts.push_back(value);
  }
  return join(parts, ".");
}

// AMD's labeller also has the form beta.amd.com/gpu.product-name.NAME=COUNT.
std::string product_of(const KubernetesNode& node) {
  constexpr string_view in_key = "amd.com/gpu.product-name.";
  std::string product =
      label_of(node, {"nvidia.com/gpu.product", "amd.com/gpu.product-name",
                      "beta.amd.com/gpu.product-name", "cloud.google.com/gke-accelerator"});
  for (const auto& label : node.labels) {
    if (product.empty()) product = after(label.first, in_key);
  }
  std::replace_if(
      product.begin(), product.end(), [](char c) { return c == '-' || c == '_'; }, ' ');
  return product;
}

// As in amd.com/cpx_nps4.
bool is_amds_partition(string_view resource) {
  return starts_with(resource, "amd.com/") && contains(resource, "px_nps");
}
bool is_amds(string_view resource) {
  return resource == "amd.com/gpu" || is_amds_partition(resource);
}
bool is_slice(string_view resource) { return starts_with(resource, slice_resource); }
// With shared GPUs, the resource has a longer name.
bool is_any_gpu(string_view resource) {
  return is_one_of(resource, {"nvidia.com/gpu", "nvidia.com/gpu.shared"}) || is_slice(resource) ||
         is_amds(resource);
}

// A plug-in that shares GPUs has resources of its own, as in aliyun.com/gpu-count.
bool is_named_for_gpus(string_view resource) {
  return contains(resource, "gpu") && !contains(resource, "intel.com");
}

std::int64_t count_in(const std::string& text) {
  return std::min<std::int64_t>(parse_number(text).value_or(0), max_devices);
}

Number sum_of(const Entries& resources, bool (*counts)(string_view)) {
  Number sum;
  for (const auto& [name, count] : resources) {
    if (counts(name)) sum = sum.value_or(0) + count_in(count);
  }
  return sum;
}

Device labelled_gpu(const KubernetesNode& node) {
  Device gpu;
  gpu.usable = true;
  gpu.name = product_of(node);
  if (gpu.name.empty()) gpu.name = label_of(node, {"node.kubernetes.io/instance-type"});
  if (const std::optional<Capability> capability =
          capability_of(Version::parse(version_in_labels(node, "gpu.compute"))))
    set_capability(gpu, *capability);
  if (gpu.arch.empty()) identify_by_name(gpu);
  if (gpu.vendor.empty()) gpu.vendor = sum_of(node.capacity, is_amds) ? "amd" : "nvidia";

  gpu.memory_total = parse_size(label_of(node, {"nvidia.com/gpu.memory"}) + "MiB");
  if (gpu.memory_total == Number(0)) gpu.memory_total.reset();
  if (!gpu.memory_total && contains(gpu.name, " MIG ")) gpu.memory_total = stated_memory(gpu.name);
  if (!gpu.memory_total)
    gpu.memory_total = stated_memory(label_of(node, {"cloud.google.com/gke-gpu-partition-size"}));
  if (!gpu.memory_total && !sum_of(node.capacity, is_amds_partition))
    gpu.memory_total = parse_size(label_of(node, {"amd.com/gpu.vram"}));
  return gpu;
}

// With MIG's strategy "mixed", a pod gets a slice, or one of the GPUs that are not split.
Devices slices_of(const KubernetesNode& node, const Entries& resources, const Device& card) {
  Devices slices;
  for (const auto& [resource, count] : resources) {
    if (!is_slice(resource)) continue;
    const std::string profile =
        resource.substr(0, resource.rfind(".shared")).substr(slice_resource.size());
    const std::string stem = format("{}{}", {slice_resource, profile});
    Device slice = card;
    slice.name = trim(format("{} MIG {}", {card.name, profile}));
    slice.memory_total = parse_size(label_of(node, {stem + ".memory"}) + "MiB");
    if (!slice.memory_total) slice.memory_total = stated_memory(profile);
    const std::string labelled = label_of(node, {stem + ".count"});  // Without the replicas.
    const std::int64_t number =
        std::min(count_in(count), count_in(labelled.empty() ? count : labelled));
    slices.insert(slices.end(),
                  std::min(static_cast<std::size_t>(number), max_devices - slices.size()), slice);
  }
  return slices;
}

void add_faults(Machine& machine, const KubernetesNode& node, std::int64_t expected) {
  const auto add_fault = [&machine](const std::string& message, const char* fix) {
    add(machine.findings, Code::gpu_unavailable, message, fix);
  };
  if (!node.is_ready) add_fault("the node is not ready", "");
  if (ends_with(product_of(node), "MIG INVALID"))
    add_fault("NVIDIA's labels mark its MIG set-up as invalid",
              "Give all its GPUs one profile, or use the strategy mixed.");
  if (label_of(node, {"nvidia.com/mig.config.state"}) == "failed")
    add_fault("NVIDIA's MIG manager has failed there", "Look at that pod's log.");
  if (!node.allocatable) return;
  const Number allocatable = sum_of(*node.allocatable, is_any_gpu);
  if (!allocatable)
    add_fault("it has a GPU, but none can be allocated",
              "Look at the device plug-in and the driver on that node.");
  if (allocatable && *allocatable < expected)
    add_fault(format("{} of its {} can be allocated", {*allocatable, counted(expected, "GPU")}),
              "");
}

}  // namespace

Machine machine_of(const KubernetesNode& node) {
  Machine machine;
  machine.hostname = node.name;
  machine.cpu.architecture = normal_processor(
      node.processor.empty() ? label_of(node, {"kubernetes.io/arch", "beta.kubernetes.io/arch"})
                             : node.processor);
  const Device gpu = labelled_gpu(node);
  const bool has_card =
      !product_of(node).empty() || !gpu.arch.empty() ||
      sum_of(node.capacity, is_any_gpu).value_or(0) > 0 ||
      sum_of(node.capacity, is_named_for_gpus).value_or(0) > 0 || label_of(node, {"gpu"}) == "on" ||
      label_of(node, {"nvidia.com/gpu.present", "feature.node.kubernetes.io/pci-10de.present",
                      "feature.node.kubernetes.io/amd-gpu"}) == "true";
  if (!has_card) return machine;

  const Entries& resources = node.allocatable ? *node.allocatable : node.capacity;
  const Number offered = sum_of(resources, is_any_gpu);
  const Devices slices = slices_of(node, resources, gpu);
  std::int64_t count =
      parse_number(label_of(node, {"nvidia.com/gpu.count"})).value_or(offered.value_or(1));
  if (!slices.empty())
    count = std::min(count, offered.value_or(0) - sum_of(resources, is_slice).value_or(0));
  count = std::clamp<std::int64_t>(count, slices.empty() ? 1 : 0, max_devices);
  machine.devices.assign(static_cast<std::size_t>(count), gpu);
  machine.devices.insert(machine.devices.end(), slices.begin(), slices.end());

  machine.driver.version = label_of(node, {"nvidia.com/cuda.driver-version.full"});
  if (machine.driver.version.empty())
    machine.driver.version = version_in_labels(node, "cuda.driver");
  machine.driver.cuda = Version::parse(label_of(node, {"nvidia.com/cuda.runtime-version.full"}));
  if (!machine.driver.cuda)
    machine.driver.cuda = Version::parse(version_in_labels(node, "cuda.runtime"));
  complete_driver(machine);
  add_faults(machine, node, count);
  return machine;
}

}  // namespace gpuprobe::fleet
