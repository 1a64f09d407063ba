#include "kernels/rules/kernel_baseline.hpp"

#include <algorithm>

#include "binary/rules/explanation.hpp"
#include "kernels/rules/hollow_kernels.hpp"
#include "kernels/rules/launch_findings.hpp"

namespace gpuprobe::kernels {
namespace {

// What the baseline allows one name on one architecture. Static kernels can share a name.
struct Allowance {
  int hollow = 0;
  Number max_block;
  Number stack;
  Spills spills;
  bool has_unknown_spills = false;
  bool has_figures = false;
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
      if (is_hollow(then.state)) continue;
      const Spills spills = then.resources.spills.value_or(Spills());
      allowance.spills = {std::max(spills.stored, allowance.spills.stored),
                          std::max(spills.loaded, allowance.spills.loaded)};
      allowance.has_figures |= then.resources.registers.has_value();
      allowance.has_unknown_spills |= !then.resources.spills;
      allowance.stack = std::max(allowance.stack, then.resources.stack);
    }
  }
  return allowances;
}

// A kernel that the baseline lacks is allowed no spills.
Findings compare_spills(const std::vector<KernelReport>& kernels, const Hosts& targets,
                        const KernelBaseline& baseline, Allowances& allowances) {
  Strings grown;
  Strings doubtful;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto is_same = [&](const Host& then) { return then.arch == targets[i].arch; };
    if (std::none_of(baseline.targets.begin(), baseline.targets.end(), is_same)) continue;
    const std::string arch = targets[i].arch.text();
    for (const KernelReport& kernel : kernels) {
      const Resources& now = kernel.gpus[i].resources;
      const Spills spills = now.spills.value_or(Spills());
      if (is_hollow(kernel.gpus[i].state) || (now.spills && spills.stored + spills.loaded == 0))
        continue;
      const Allowance& then = allowances[{kernel.name, arch}];
      const std::string place = format("{} on {}", {short_kernel_name(kernel.name), arch});
      if (!now.registers) {
        if (then.has_figures) doubtful.push_back(place);
      } else if (!now.spills || then.has_unknown_spills) {
        if (now.stack.value_or(0) > then.stack.value_or(0)) doubtful.push_back(place);
      } else if (spills.stored > then.spills.stored || spills.loaded > then.spills.loaded) {
        grown.push_back(
            format("{} has {}, after {} and {}",
                   {place, spills_text(spills), then.spills.stored, then.spills.loaded}));
      }
    }
  }
  Findings findings;
  if (!grown.empty())
    add(findings, Code::spills, format("spills have grown: {}", {list_text(grown, 5)}),
        format("{} Or record a new baseline.", {spills_advice}));
  if (!doubtful.empty())
    add(findings, Code::kernels_unknown,
        format("cannot tell whether spills have grown in {}", {list_text(doubtful, 5)}),
        "Record a new baseline, with --threads 1 so that PTX is assembled. Spills are known only "
        "with a ptxas from CUDA 12.8 on that knows the GPU.");
  return findings;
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
  add_all(findings, compare_spills(kernels, targets, baseline, allowances));
  add(findings, explain_gpus_without_baseline(targets, baseline));
  return findings;
}

}  // namespace gpuprobe::kernels
