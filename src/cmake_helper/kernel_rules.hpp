// What gpuprobe_attach() and gpuprobe_expect_launch() have said about a target's kernels.
#pragma once

#include "cmake_helper/module.hpp"
#include "kernels/rules/hollow_kernels.hpp"
#include "kernels/rules/launches.hpp"

namespace gpuprobe::cmake_helper {

struct ExpectedLaunch {
  Pattern kernels;
  Launch launch = {};
  Gpus on = {};  ///< Empty for those of the build.
  std::vector<Exception> exceptions = {};
};

struct KernelRules {
  std::vector<Exception> exceptions;  ///< Of CHECK_KERNELS.
  std::vector<ExpectedLaunch> launches;
};

/// Reads what cmake/detail/kernel_rules.cmake writes. Throws Error.
KernelRules read_kernel_rules(const std::string& path);

}  // namespace gpuprobe::cmake_helper
