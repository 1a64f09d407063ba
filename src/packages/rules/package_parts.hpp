// What each file of a package is to it: its core, an optional module, or one of several
// alternatives.
#pragma once

#include "binary/rules/software.hpp"
#include "packages/package.hpp"

namespace gpuprobe::packages {

using CodeFiles = std::vector<const CodeFile*>;

/// Static archives, profilers and the GPU code among a package's tests are not loaded when it runs.
bool is_loaded_at_run_time(const CodeFile& file);

/// 12.4 for libx_cuda124.so. Unknown for a file without such a name.
Version toolkit_in_name(const CodeFile& file);

/// The core comes first, if there is one. A package with a variant for each toolkit loads the one
/// for its `torch`, which may be null.
std::vector<Part> package_parts(const Package& package, const CodeFiles& files,
                                const Package* torch);

}  // namespace gpuprobe::packages
