// Which compiler each package takes at run time. None of them is started.
#pragma once

#include <map>

#include "packages/package_index.hpp"
#include "packages/rules/package_faults.hpp"

namespace gpuprobe::packages {

/// The releases of compilers that could be read only for a moment, as in an archive, by their
/// paths.
using CompilerReleases = std::map<std::string, Version>;

/// The CUDA release of a ptxas or an nvcc. Unknown when the file does not say.
Version read_compiler_release(const std::string& path);

/// Notes in each of `checks` what its compilers mean for `hosts`. Variables, the system's tools and
/// `loadings`, which may be empty, count for this machine's GPUs only.
void check_run_time_compilers(std::vector<PackageCheck>& checks,
                              const std::vector<PackageLoading>& loadings,
                              const PackageIndex& index, const Hosts& hosts,
                              const CompilerReleases& releases);

}  // namespace gpuprobe::packages
