// gpuprobe_expect_launch(), after the link.
#pragma once

#include "cmake_helper/kernel_rules.hpp"

namespace gpuprobe::cmake_helper {

/// `files` are those of `target` and of its own libraries. `hosts` are the build's GPUs.
Findings check_launches(const std::string& target, const std::vector<const CodeFile*>& files,
                        const Hosts& hosts, const KernelRules& rules, const std::string& ptxas);

}  // namespace gpuprobe::cmake_helper
