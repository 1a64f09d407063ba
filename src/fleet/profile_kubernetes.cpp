#include <algorithm>
#include <map>

#include "fleet/profile_forms.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

class NodeLabels {
 public:
  explicit NodeLabels(const Json& node) {
    for (JsonItems items(node["metadata"]["labels"]); items.next();)
      labels_[items.key.text()] = items.value.text();
  }

  /// The first of these that the node has.
  [[nodiscard]] std::string first(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (const auto found = labels_.find(key); found != labels_.end()) return found->second;
    }
    return {};
  }

  /// A version that is spread over several labels: nvidia.com/<stem>.major and so on.
  [[nodiscard]] std::string version(const char* stem) const {
    Strings parts;
    for (const char* part : {"major", "minor", "rev"}) {
      const std::string value = first({format("nvidia.com/{}.{}", {stem, part}).c_str()});
      if (!value.empty()) parts.push_back(value);
    }
    return join(parts, ".");
  }

 private:
  std::map<std::string, std::string> labels_;
};

Device labelled_gpu(const NodeLabels& labels) {
  Device gpu;
  gpu.usable = true;
  gpu.name = labels.first(
      {"nvidia.com/gpu.product", "amd.com/gpu.product-name", "cloud.google.com/gke-accelerator"});
  std::replace_if(
      gpu.name.begin(), gpu.name.end(), [](char c) { return c == '-' || c == '_'; }, ' ');
  if (gpu.name.empty()) gpu.name = labels.first({"node.kubernetes.io/instance-type"});
  gpu.memory_total = parse_size(labels.first({"nvidia.com/gpu.memory"}) + "MiB");
  if (const std::optional<Capability> capability =
          capability_of(Version::parse(labels.version("gpu.compute"))))
    set_capability(gpu, *capability);
  if (gpu.arch.empty()) identify_by_name(gpu);
  if (gpu.vendor.empty()) gpu.vendor = "nvidia";
  return gpu;
}

// With MIG's strategy "mixed" and with shared GPUs, the resource has a longer name.
Number gpus_among(const Json& resources) {
  Number sum;
  for (JsonItems items(resources); items.next();) {
    const std::string name = items.key.text();
    if (starts_with(name, "nvidia.com/gpu") || starts_with(name, "nvidia.com/mig-") ||
        name == "amd.com/gpu")
      sum = sum.value_or(0) +
            std::min<std::int64_t>(parse_number(items.value.text()).value_or(0), max_devices);
  }
  return sum;
}

bool is_ready(const Json& node) {
  for (JsonItems conditions(node["status"]["conditions"]); conditions.next();) {
    if (conditions.value["type"].text() == "Ready")
      return conditions.value["status"].text() == "True";
  }
  return true;
}

// Kubernetes has Go's names for them.
std::string processor_of_node(const Json& node, const NodeLabels& labels) {
  std::string name = node["status"]["nodeInfo"]["architecture"].text();
  if (name.empty()) name = labels.first({"kubernetes.io/arch", "beta.kubernetes.io/arch"});
  return name == "amd64" ? "x86_64" : name == "arm64" ? "aarch64" : name;
}

Machine read_node(const Json& node) {
  const NodeLabels labels(node);
  Machine machine;
  machine.hostname = node["metadata"]["name"].text();
  machine.cpu.architecture = processor_of_node(node, labels);
  const Number allocatable = gpus_among(node["status"]["allocatable"]);
  const bool is_labelled =
      !labels
           .first({"nvidia.com/gpu.product", "amd.com/gpu.product-name",
                   "cloud.google.com/gke-accelerator", "nvidia.com/gpu.compute.major"})
           .empty();
  const Device gpu = labelled_gpu(labels);
  const bool has_card =
      !gpu.arch.empty() || labels.first({"nvidia.com/gpu.present",
                                         "feature.node.kubernetes.io/pci-10de.present"}) == "true";
  if (!is_labelled && !has_card && gpus_among(node["status"]["capacity"]).value_or(0) == 0)
    return machine;

  const std::int64_t count =
      parse_number(labels.first({"nvidia.com/gpu.count"})).value_or(allocatable.value_or(1));
  machine.devices.assign(static_cast<std::size_t>(std::clamp<std::int64_t>(count, 1, max_devices)),
                         gpu);
  machine.driver.version = labels.first({"nvidia.com/cuda.driver-version.full"});
  if (machine.driver.version.empty()) machine.driver.version = labels.version("cuda.driver");
  machine.driver.cuda = Version::parse(labels.first({"nvidia.com/cuda.runtime-version.full"}));
  if (!machine.driver.cuda) machine.driver.cuda = Version::parse(labels.version("cuda.runtime"));
  complete_driver(machine);
  if (!is_ready(node)) add(machine.findings, Code::gpu_unavailable, "the node is not ready", "");
  if (!allocatable && node["status"]["allocatable"].type() == Json::Type::object)
    add(machine.findings, Code::gpu_unavailable, "it has a GPU, but none can be allocated",
        "Look at the device plug-in and the driver on that node.");
  if (allocatable && *allocatable < count)
    add(machine.findings, Code::gpu_unavailable,
        format("{} of its {} can be allocated", {*allocatable, counted(count, "GPU")}), "");
  return machine;
}

}  // namespace

bool read_kubernetes_nodes(const Json& object, ReportBuilder& report) {
  const std::string kind = object["kind"].text();
  if (!is_one_of(kind, {"Node", "NodeList", "List"})) return false;
  const auto take = [&report](const Json& node) {
    const std::string own_kind = node["kind"].text();
    if (!own_kind.empty() && own_kind != "Node")
      throw SyntaxError{
          node.source().data(),
          format(
              "kubectl lists a {} here, where the output of `kubectl get nodes -o json` is needed",
              {own_kind})};
    const Machine machine = read_node(node);
    report.take_whole(machine, machine.hostname);
  };
  if (kind == "Node") take(object);
  for (JsonItems items(object["items"]); items.next();) take(items.value);
  return true;
}

}  // namespace gpuprobe::fleet
