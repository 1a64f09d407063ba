// What `kubectl get nodes -o json` and `kubectl describe nodes` print.
#include "fleet/kubernetes_node.hpp"
#include "fleet/profile_forms.hpp"

namespace gpuprobe::fleet {
namespace {

KubernetesNode::Entries entries_in(const Json& object) {
  KubernetesNode::Entries entries;
  for (JsonItems items(object); items.next();) entries[items.key.text()] = items.value.text();
  return entries;
}

KubernetesNode read_json_node(const Json& object) {
  const Json status = object["status"];
  KubernetesNode node{object["metadata"]["name"].text(),
                      status["nodeinfo"]["architecture"].text(),
                      entries_in(object["metadata"]["labels"]),
                      entries_in(status["capacity"]),
                      {},
                      true};
  if (status["allocatable"].type() == Json::Type::object)
    node.allocatable = entries_in(status["allocatable"]);
  for (JsonItems conditions(status["conditions"]); conditions.next();) {
    if (conditions.value["type"].text() == "Ready")
      node.is_ready = conditions.value["status"].text() == "True";
  }
  return node;
}

void take_described_line(KubernetesNode& node, string_view section, string_view line) {
  const std::string key(trim(until(line, section == "Labels" ? "=" : ":")));
  const string_view value = trim(after(line, section == "Labels" ? "=" : ":"));
  if (section == "Labels") node.labels[key] = value;
  if (section == "Capacity") node.capacity[key] = value;
  if (section == "Allocatable" && node.allocatable) (*node.allocatable)[key] = value;
  if (section == "System Info" && key == "Architecture") node.processor = value;
  if (section == "Conditions" && starts_with(line, "Ready "))
    node.is_ready = starts_with(trim(after(line, " ")), "True");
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
    const Machine machine = machine_of(read_json_node(node));
    report.take_whole(machine, machine.hostname, Scheduler::kubernetes);
  };
  if (kind == "Node") take(object);
  for (JsonItems items(object["items"]); items.next();) take(items.value);
  return true;
}

bool starts_node_description(string_view text) {
  const string_view second = trim(after(text.substr(0, 1000), "\n"));
  return starts_with(text, "Name:") && starts_with(second, "Role");
}

bool continues_node_description(string_view line) {
  return trim(line).empty() || starts_with(line, " ") || starts_with(line, "\t") ||
         is_one_of(until(line, ":"), {"Role",
                                      "Roles",
                                      "Labels",
                                      "Annotations",
                                      "CreationTimestamp",
                                      "Taints",
                                      "Unschedulable",
                                      "Lease",
                                      "Conditions",
                                      "Addresses",
                                      "Capacity",
                                      "Allocatable",
                                      "System Info",
                                      "PodCIDR",
                                      "PodCIDRs",
                                      "ExternalID",
                                      "ProviderID",
                                      "Non-terminated Pods",
                                      "Pods",
                                      "Allocated resources",
                                      "Events"});
}

bool read_node_description(string_view& text, ReportBuilder& report) {
  if (!starts_node_description(text)) return false;
  KubernetesNode node;
  node.name = trim(after(until(text, "\n"), ":"));
  string_view section;
  const char* start = text.data();
  for (text = after(text, "\n"); !text.empty() && continues_node_description(until(text, "\n"));
       text = after(text, "\n")) {
    string_view line = until(text, "\n");
    if (!line.empty() && is_alphanumeric(line[0])) {
      section = until(line, ":");
      line = after(line, ":");
      if (section == "Allocatable") node.allocatable.emplace();
    }
    take_described_line(node, section, trim(line));
  }
  if (!node.allocatable)
    report.note_gap(start, format("the description of {} ends before its resources", {node.name}));
  report.take_whole(machine_of(node), node.name, Scheduler::kubernetes);
  return true;
}

}  // namespace gpuprobe::fleet
