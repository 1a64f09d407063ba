// The findings about kernels that do nothing on a GPU.
#pragma once

#include "base/finding.hpp"
#include "binary/rules/software.hpp"
#include "kernels/rules/kernel_states.hpp"
#include "kernels/rules/pattern.hpp"

namespace gpuprobe::kernels {

bool is_empty_on_purpose(const KernelReport& kernel);

/// Whether it is hollow by accident there: its source has code for the GPU, and it is not one that
/// a library leaves empty on purpose.
bool is_hollow_by_accident(const KernelReport& kernel, std::size_t target);

HollowKernel describe_hollow_kernel(const KernelReport& kernel, std::size_t target, const Gpu& gpu);

/// Notes on which of `targets` the file's own `kernels` are hollow by accident, or may be.
void note_hollow_kernels(CodeFile& file, const std::vector<KernelReport>& kernels,
                         const Hosts& targets);

/// One `kernels-unknown` for those of which it cannot be told whether they are hollow, or nothing.
std::optional<Finding> explain_unknown_kernels(const std::vector<KernelReport>& kernels);

/// Whether it is found in the kernel's name or its symbol. A name that was pasted matches as it is.
bool matches_kernel(const Pattern& pattern, const KernelReport& kernel);

/// What follows an EXCEPT.
struct Exception {
  Pattern pattern;
  std::vector<Capability> on = {};  ///< Empty for every GPU.
};

bool is_excepted(const std::vector<Exception>& exceptions, const KernelReport& kernel,
                 const Gpu& gpu);

/// A demangled name without its return type and parameters, and with "<...>" for template
/// arguments that make it longer than `longest`.
std::string short_kernel_name(string_view name, std::size_t longest = 70);

}  // namespace gpuprobe::kernels
