// Why files do not surely run: one finding for each cause, with the files and GPUs that share it.
#pragma once

#include "binary/rules/file_check.hpp"
#include "gpu/rules/coverage_findings.hpp"

namespace gpuprobe::binary {

/// An error where a file fails, and else a warning. A file is called by its `path`.
Findings explain_files(const std::vector<FileCheck>& files, const Targets& targets);

/// Why code does not surely run on a GPU, in words that follow its name: "needs 7.5 or newer".
std::string brief_reason(const Judgement& judgement, const DeviceCode& code, const Target& gpu);

}  // namespace gpuprobe::binary
