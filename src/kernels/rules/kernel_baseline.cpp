#include "kernels/rules/kernel_baseline.hpp"

#include <algorithm>

#include "binary/rules/explanation.hpp"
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

std::optional<Finding> explain_gpus_without_baseline(const Hosts& targets,
                                                     const KernelBaseline& baseline) {
  Strings recorded;
  for (const Host& target : baseline.targets) recorded.push_back(target.arch.text());
  Strings lacking;
  for (const Host& target : targets) {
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

Findings compare_with_baseline(const std::vector<KernelReport>& kernels, const Hosts& targets,
                               const KernelBaseline& baseline) {
  Allowances allowances = allowances_of(baseline);
  std::vector<KernelsOnGpu> newly_hollow;
  for (const Host& target : targets) newly_hollow.push_back({target, {}});
  Strings files;
  Strings shrunk;
  for (const KernelReport& kernel : kernels) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const std::string arch = targets[i].arch.text();
      const KernelOnGpu& now = kernel.gpus[i];
      const auto known = allowances.find({kernel.name, arch});
      // A kernel that had code for the GPU was meant for it, though its source may now have none.
      const bool is_newly_hollow = known == allowances.end()
                                       ? is_hollow_by_accident(kernel, i)
                                       : is_hollow(now.state) && known->second.hollow-- <= 0;
      if (is_newly_hollow) {
        newly_hollow[i].hollow.push_back(describe_hollow_kernel(kernel, i, targets[i]));
        append_once(files, kernel.file);
      }
      if (known != allowances.end() && !is_hollow(now.state) && now.max_block &&
          now.max_block < known->second.max_block)
        shrunk.push_back(format("{} on {} from {} to {} threads",
                                {short_kernel_name(kernel.name), arch,
                                 known->second.max_block.value_or(0), *now.max_block}));
    }
  }

  Findings findings;
  if (!files.empty()) {
    const Finding hollow = explain_hollow_kernels(files, newly_hollow);
    add(findings, Severity::error, Code::hollow_kernel,
        hollow.message + ". That is new since the baseline", hollow.fix);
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
