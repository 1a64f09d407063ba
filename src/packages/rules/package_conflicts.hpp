// Packages that do not go together, as far as their metadata tell.
#pragma once

#include <functional>

#include "packages/rules/package_check.hpp"

namespace gpuprobe::packages {

/// The package whose copy of a file is there now.
using OwnerOf = std::function<const Package*(const std::string& path)>;

/// Adds `package-conflict` to the faults of each package whose libraries another has overwritten,
/// and of each that is built for another release of its framework. It is an error where it breaks
/// GPU code. `chosen_variant` is the value of BNB_CUDA_VERSION, where that counts.
void find_conflicts(std::vector<PackageCheck>& checks, const Packages& all, const OwnerOf& owner_of,
                    const std::string& chosen_variant);

/// Adds a doubt to a framework whose other requirements are not met. Only an import can settle it.
void check_requirements(PackageCheck& check);

}  // namespace gpuprobe::packages
