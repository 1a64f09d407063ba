// The files that the probe leaves for the helper, in a folder for each variant of the build.
#pragma once

#include "base/timeout.hpp"
#include "gpu/build.hpp"
#include "gpu/gpu.hpp"
#include "handover/module.hpp"

namespace gpuprobe::handover {

/// For CHECK_BINARY and the tests.
struct BuildFile {
  std::string build;  ///< As in gpu_config.h's GPUPROBE_BUILD.
  Gpus gpus;          ///< That it is meant to serve.
  std::int64_t timeout_ms = 0;
  std::string ptxas;
};

/// For GPUPROBE_RUN_KERNEL.
struct KernelFile {
  Strings compile_command;
  std::optional<Machine> machine;
};

void write_build_file(const std::string& folder, const BuildFile& file);
void write_kernel_file(const std::string& folder, const KernelFile& file);
/// These throw Error when the file is missing or damaged.
BuildFile read_build_file(const std::string& folder);
KernelFile read_kernel_file(const std::string& folder);

/// With the timeout of the configure, unless GPUPROBE_TIMEOUT is set now.
Isolation isolation_of(const BuildFile& file);

}  // namespace gpuprobe::handover
