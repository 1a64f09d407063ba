// How `gpuprobe kernels` shows its report, and reads an earlier one.
#pragma once

#include <functional>

#include "check/rules/check_report.hpp"
#include "cli/module.hpp"
#include "kernels/rules/kernel_baseline.hpp"
#include "kernels/rules/kernel_sizes.hpp"
#include "kernels/rules/launches.hpp"

namespace gpuprobe::cli {

struct KernelsReport {
  Hosts targets;
  bool targets_named = false;  ///< Otherwise they are all that the files are compiled for.
  std::vector<KernelReport> kernels;
  std::optional<std::vector<ArchitectureSize>> sizes;
  std::optional<Launch> launch;
  bool assembles = false;  ///< PTX is given to ptxas for its figures.
  std::optional<CheckReport>
      check;  ///< Where GPUs or a driver were named, and nothing else is asked.
  Findings findings;
};

/// Empty where no launch is asked about.
std::optional<LaunchFit> launch_fit(const KernelsReport& report, const KernelReport& kernel,
                                    std::size_t target);

/// How many kernels the text shows by name.
enum class KernelListing { one_screen, all };

/// What differs between GPUs comes first.
std::string kernel_tables(const KernelsReport& report, KernelListing listing);
/// A line for each GPU, and another with the answer about a launch.
std::string kernel_summary(const KernelsReport& report);

/// Piece by piece, because a library may have tens of thousands of kernels.
void write_kernels_json(const KernelsReport& report, bool ok,
                        const std::function<void(string_view)>& take);
/// Reads what that has written. Throws Error.
KernelBaseline read_kernel_baseline(const std::string& path);

}  // namespace gpuprobe::cli
