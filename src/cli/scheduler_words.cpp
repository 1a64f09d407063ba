#include "cli/scheduler_words.hpp"

#include <algorithm>
#include <set>

namespace gpuprobe::cli {
namespace {

bool gets_yes(const MachineVerdict& entry) {
  return surely_runs(entry.verdict) || entry.verdict == Verdict::no_gpu_code;
}

// Both schedulers take only such names, so nothing in one can mean something to a shell or to YAML.
const std::string& host_of(const MachineVerdict& entry) {
  const std::string& host = entry.machine.host;
  const auto is_plain = [](char c) {
    return is_alphanumeric(c) || c == '-' || c == '.' || c == '_';
  };
  if (host.empty() || !std::all_of(host.begin(), host.end(), is_plain))
    reject(Code::bad_profile,
           format("{} has no name that a scheduler knows it by", {entry.machine.name}),
           "Record it with its host's name, or name its file after the host.");
  return host;
}

}  // namespace

std::string slurm_exclusion(const std::vector<MachineVerdict>& machines) {
  std::set<std::string> hosts;
  for (const MachineVerdict& entry : machines) {
    if (!gets_yes(entry)) hosts.insert(host_of(entry));
  }
  return hosts.empty() ? "" : format("--exclude={}\n", {join({hosts.begin(), hosts.end()}, ",")});
}

// A node's label kubernetes.io/hostname need not be its name, and a field takes one value only.
std::string kubernetes_affinity(const std::vector<MachineVerdict>& machines) {
  std::set<std::string> hosts;
  for (const MachineVerdict& entry : machines) {
    if (gets_yes(entry)) hosts.insert(host_of(entry));
  }
  for (const MachineVerdict& entry : machines) {
    if (!gets_yes(entry)) hosts.erase(entry.machine.host);
  }
  if (hosts.empty())
    reject(Code::no_kernel_image,
           "it surely runs on none of these machines, so there is no affinity to give",
           "Leave --format out to see why.");
  std::string yaml =
      "affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n"
      "      nodeSelectorTerms:\n";
  for (const std::string& host : hosts)
    yaml += format(
        "        - matchFields: [{key: metadata.name, operator: In, values: [\"{}\"]}]\n", {host});
  return yaml;
}

}  // namespace gpuprobe::cli
