// Holds kernels against those of an earlier build.
#pragma once

#include "base/finding.hpp"
#include "kernels/rules/kernel_states.hpp"

namespace gpuprobe::kernels {

struct KernelBaseline {
  Hosts targets;
  bool targets_named = false;  ///< Otherwise they are all that its files were compiled for.
  bool has_spills = false;     ///< Otherwise it was recorded by a release that did not read them.
  std::vector<KernelReport> kernels;
};

/// Errors for the kernels that have become hollow, whose largest block has shrunk, or whose spills
/// have grown. Kernels are matched by their demangled names, because a symbol may hold a hash of
/// its source.
Findings compare_with_baseline(const std::vector<KernelReport>& kernels, const Hosts& targets,
                               const KernelBaseline& baseline);

}  // namespace gpuprobe::kernels
