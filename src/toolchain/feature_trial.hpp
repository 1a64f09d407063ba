// Asks ptxas whether a feature's instruction assembles.
#pragma once

#include "base/cache.hpp"
#include "gpu/tables/features.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::toolchain {

/// Fills in Compiler::assembled and Compiler::not_assembled for each of its targets, and each
/// feature for which `ask` holds.
void try_features(Compiler& compiler, bool (*ask)(const Compiler&, const Arch&, const GpuFeature&),
                  const Cache& cache);

/// Whether the table may be wrong about it: the target is newer than the table, or the toolkit
/// older than its tests.
bool is_beyond_the_table(const Compiler& compiler, const Arch& entry, const GpuFeature& feature);

}  // namespace gpuprobe::toolchain
