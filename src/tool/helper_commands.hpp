// What the CMake module needs beyond the probe's answers. A `folder` holds the probe's files. Each
// command returns its exit status, and may throw Error.
#pragma once

#include "model/build.hpp"

namespace gpuprobe::detail {

/// CHECK_BINARY: 1 when `file` does not serve every target.
int check_linked_file(const std::string& file, const std::string& folder, bool allow_partial);
/// GPUPROBE_RUN_KERNEL: compiles `source` and runs its kernel on each GPU. 3 when there is none to
/// run it on.
int run_kernel(const std::string& source, const std::string& folder, bool cross);

/// gpuprobe_add_test(): becomes `command`, or returns 77 when fewer than `gpus` GPUs fit the build.
int launch_test(const std::string& folder, std::int64_t gpus, const Strings& command);
/// Writes CTest's resource file, with at least `gpus` entries.
int write_test_resources(const std::string& folder, std::int64_t gpus);

}  // namespace gpuprobe::detail
