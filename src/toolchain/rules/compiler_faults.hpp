// Whether a compiler works. Its trial decides; versions and known messages only explain a failure.
#pragma once

#include "base/finding.hpp"
#include "base/first_error.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

struct ToolchainVerdict {
  bool works = false;
  Findings of_toolkit;
  Findings of_host_compiler;
};

ToolchainVerdict judge_cuda_toolchain(const CudaRequest& request, const Platform& platform,
                                      const CudaToolchain& toolchain);
/// Empty unless the trial has failed.
std::optional<Finding> explain_hip_trial(const HipToolchain& toolchain);

/// "GCC 12 (/usr/bin/gcc)".
std::string host_compiler_label(const HostCompiler& host);

}  // namespace gpuprobe::toolchain
