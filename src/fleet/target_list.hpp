#pragma once

#include "base/finding.hpp"
#include "fleet/profile_loader.hpp"
#include "gpu/target.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::fleet {

/// Reads GPUPROBE_TARGETS or --targets, and the profiles that it names. Entries are separated by
/// semicolons, commas or spaces; names and paths may hold spaces too. A relative path is tried
/// below each of `folders`, if there are any. Throws Error.
TargetSet read_target_list(string_view text, const Strings& folders, const Compiler& compiler,
                           Findings& findings,
                           ProfileLoader::BadFiles bad_files = ProfileLoader::BadFiles::refused);

}  // namespace gpuprobe::fleet
