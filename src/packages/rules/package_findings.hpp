// Why a package's code does not run on some GPUs, and which build of it would.
#pragma once

#include "packages/rules/package_check.hpp"

namespace gpuprobe::packages {

/// One finding for each cause that keeps `packages[index]` from surely running. A cause may lie in
/// a package that it needs.
Findings explain_package(const std::vector<PackageCheck>& packages, std::size_t index,
                         const Targets& targets);
/// "torch 2.16.0 needs 7.5 or newer".
std::string brief_package_reason(const std::vector<PackageCheck>& packages, std::size_t index,
                                 std::size_t target, const Targets& targets);

/// `cpu-only-build`.
Finding explain_cpu_build(const PackageCheck& package);

}  // namespace gpuprobe::packages
