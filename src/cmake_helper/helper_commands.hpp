// What the CMake module needs beyond the probe's answers. A `folder` holds the probe's files. Each
// command returns its exit status, and may throw Error.
#pragma once

#include "base/finding.hpp"
#include "cmake_helper/module.hpp"
#include "handover/build_files.hpp"

namespace gpuprobe::cmake_helper {

void print_build_findings(const Findings& findings);
/// A list that the user wrote on a machine without a GPU has no targets but its own entries.
Gpus gpus_to_serve(const BuildFile& file);

/// Checks the targets in the file `list`, which cmake/detail/binary_checks.cmake writes. With
/// `prints_answers`, it says of each what it holds, and fails if none has GPU code.
int check_targets(const std::string& list, bool prints_answers);
int run_kernel(const std::string& source, const std::string& folder, bool cross);

/// gpuprobe_add_test(): becomes `command`, or returns 77 when fewer than `gpus` GPUs fit the build.
int launch_test(const std::string& folder, std::int64_t gpus, const Strings& command);
/// Writes CTest's resource file, with at least `gpus` entries.
int write_test_resources(const std::string& folder, std::int64_t gpus);

}  // namespace gpuprobe::cmake_helper
