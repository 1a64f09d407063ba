// A file against several GPUs.
#pragma once

#include "binary/rules/file_verdict.hpp"
#include "gpu/build.hpp"

namespace gpuprobe::binary {

struct FileCheck {
  std::string path;
  DeviceCode code;
  std::vector<Judgement> judgements;  ///< One for each target.
};

/// The value of CUDA_ARCHITECTURES that builds such a fat binary.
std::string list_of(const FatBinary& fat_binary);

/// Where the targets are of both vendors, a file with one vendor's code is not held against the
/// other's.
FileCheck judge_file(const std::string& path, DeviceCode code, const Targets& targets);

/// The worst over the targets. Without any, unknown or no_gpu_code.
Verdict file_verdict(const FileCheck& file);

/// Takes back a `partial` that is due only to code which `build` meant for other GPUs. A
/// `library` may consist of such code altogether.
void excuse_optional_code(FileCheck& check, const Targets& targets, const Build& build,
                          bool library);

}  // namespace gpuprobe::binary
