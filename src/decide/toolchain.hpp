// Whether a compiler works. Its trial decides; versions and known messages only explain a failure.
#pragma once

#include "model/compiler.hpp"
#include "model/finding.hpp"
#include "model/request.hpp"

namespace gpuprobe::detail {

struct ToolchainVerdict {
  bool works = false;
  Findings of_toolkit;
  Findings of_host_compiler;
};

ToolchainVerdict judge_cuda_toolchain(const CudaRequest& request, const Platform& platform,
                                      const CudaToolchain& toolchain);
/// Empty unless the trial has failed.
std::optional<Finding> explain_hip_trial(const HipToolchain& toolchain);

/// The line of a compiler's output that first says what is wrong.
std::string first_error(string_view output);
/// "GCC 12 (/usr/bin/gcc)".
std::string host_compiler_label(const HostCompiler& host);

}  // namespace gpuprobe::detail
