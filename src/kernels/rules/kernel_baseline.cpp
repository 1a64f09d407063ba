#include "kernels/rules/kernel_baseline.hpp"

#include <algorithm>

#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::kernels {
namespace {

// What the baseline allows one name on one architecture. Static kernels can share a name.
struct Allowance {
  int hollow = 0;
  Number max_block;
};

using Allowances = std::map<std::pair<std::string, std::string>, Allowance>;

Allowances allowances_of(const KernelBaseline& baseline) {
  Allowances allowances;
  for (const KernelReport& kernel : baseline.kernels) {
    for (std::size_t i = 0; i < baseline.targets.size(); ++i) {
      Allowance& allowance = allowances[{kernel.name, baseline.targets[i].arch.text()}];
      const KernelOnGpu& then = kernel.gpus[i];
      allowance.hollow += is_hollow(then.state) ? 1 : 0;
      if (then.max_block && !is_hollow(then.state))
        allowance.max_block =
            std::min(*then.max_block, allowance.max_block.value_or(*then.max_block));
    }
  }
  return allowances;
}

std::optional<Finding> explain_gpus_without_baseline(const Targets& targets,
                                                     const KernelBaseline& baseline) {
  Strings recorded;
  for (const Target& target : baseline.targets) recorded.push_back(target.arch.text());
  Strings lacking;
  for (const Target& target : targets) {
    if (!includes(recorded, target.arch.text())) append_once(lacking, target.arch.text());
  }
  if (lacking.empty()) return {};
  return make_finding(
      Code::kernels_unknown,
      format("the baseline {}, so it has nothing to compare {} with",
             {recorded.empty() ? "lists no kernels" : "is for " + list_text(recorded, 8),
              list_text(lacking, 8)}),
      "Record a new baseline, or name only its GPUs with --targets.");
}

}  // namespace

Findings compare_with_baseline(const std::vector<KernelReport>& kernels, const Targets& targets,
                               const KernelBaseline& baseline) {
  Allowances allowances = allowances_of(baseline);
  std::vector<KernelReport> newly_hollow;
  Strings shrunk;
  for (const KernelReport& kernel : kernels) {
    KernelReport changes = kernel;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const std::string arch = targets[i].arch.text();
      const auto known = allowances.find({kernel.name, arch});
      KernelOnGpu& now = changes.gpus[i];
      if (known == allowances.end()) continue;
      Allowance& allowance = known->second;
      if (!is_hollow(now.state) && now.max_block && now.max_block < allowance.max_block)
        shrunk.push_back(format("{} on {} from {} to {} threads",
                                {short_kernel_name(kernel.name), arch,
                                 allowance.max_block.value_or(0), *now.max_block}));
      if (is_hollow(now.state) && allowance.hollow-- > 0) now.state = KernelState::runs;
      // A kernel that had code for the GPU was meant for it, though its source now has none.
      if (now.object.empty()) now.object = "none";
    }
    newly_hollow.push_back(std::move(changes));
  }
  Findings findings;
  if (std::optional<Finding> hollow = explain_hollow_kernels(newly_hollow, targets)) {
    hollow->message += ". That is new since the baseline";
    findings.push_back(with_severity(*hollow, Severity::error));
  }
  if (!shrunk.empty())
    add(findings, Code::smaller_block,
        format("the largest block has fallen: {}", {list_text(shrunk, 5)}),
        "A launch with more threads now fails. Give the kernel __launch_bounds__ for the "
        "earlier number, or record a new baseline.");
  add(findings, explain_gpus_without_baseline(targets, baseline));
  return findings;
}

}  // namespace gpuprobe::kernels
