// A file against several GPUs.
#pragma once

#include "decide/file_verdict.hpp"
#include "model/build.hpp"

namespace gpuprobe::detail {

struct FileCheck {
  std::string path;
  DeviceCode code;
  std::vector<Judgement> judgements;  ///< One for each target.
};

/// Where the targets are of both vendors, a file with one vendor's code is not held against the
/// other's.
FileCheck judge_file(const std::string& path, DeviceCode code, const Targets& targets);

/// Whether code outside the usual sections could improve a verdict. With `thorough`, that includes
/// `no-gpu-code`.
bool needs_full_search(const FileCheck& check, bool thorough);

/// Takes back a `partial` that is due only to code which `build` meant for other GPUs. A
/// `library` may consist of such code altogether.
void excuse_optional_code(FileCheck& check, const Targets& targets, const Build& build,
                          bool library);

}  // namespace gpuprobe::detail
