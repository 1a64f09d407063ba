// Follows the loader through the main library of each package.
#pragma once

#include "base/timeout.hpp"
#include "packages/package_index.hpp"
#include "packages/rules/package_faults.hpp"

namespace gpuprobe::packages {

/// One for each of `checks`, and empty for those without GPU code or a leading role. Adds what
/// keeps a package from loading to its faults. No code of the packages' runs.
std::vector<PackageLoading> check_package_loading(std::vector<PackageCheck>& checks,
                                                  const PackageIndex& index, const Gpus& gpus,
                                                  const Isolation& isolation);

}  // namespace gpuprobe::packages
