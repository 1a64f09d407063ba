// Whether an installed package is all there, and is made for its interpreter.
#pragma once

#include "packages/environment.hpp"
#include "packages/rules/package_check.hpp"

namespace gpuprobe::packages {

/// Adds to the package's faults the files of its RECORD that are gone, and wheel tags that the
/// interpreter does not take.
void check_installed_files(PackageCheck& check, const PythonEnvironment& environment);

/// For a package that shows no GPU code: whether it may have lost all that it had.
std::optional<Fault> lost_large_library(const Package& package);

}  // namespace gpuprobe::packages
