// The findings about kernels that do nothing on a GPU.
#pragma once

#include <regex>

#include "base/finding.hpp"
#include "binary/rules/software.hpp"
#include "kernels/rules/kernel_states.hpp"

namespace gpuprobe::kernels {

/// Whether it is hollow by accident there: its source has code for the GPU, and it is not one that
/// a library leaves empty on purpose.
bool is_hollow_by_accident(const KernelReport& kernel, std::size_t target);

HollowKernel describe_hollow_kernel(const KernelReport& kernel, std::size_t target, const Gpu& gpu);

/// For each of `targets` on which a file's own kernels are hollow by accident.
std::vector<KernelsOnGpu> find_hollow_kernels(const std::vector<KernelReport>& kernels,
                                              const Hosts& targets);

/// One `kernels-unknown` for those of which it cannot be told whether they are hollow, or nothing.
std::optional<Finding> explain_unknown_kernels(const std::vector<KernelReport>& kernels);

/// A pattern that a user gave to `option`. Throws Error.
std::regex kernel_pattern(const std::string& pattern, string_view option);
/// Whether it is found in the kernel's name or its symbol.
bool matches_kernel(const std::regex& pattern, const KernelReport& kernel);

/// A demangled name without its return type and parameters, and with "<...>" for long template
/// arguments.
std::string short_kernel_name(string_view name);

}  // namespace gpuprobe::kernels
