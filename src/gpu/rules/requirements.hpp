// gpuprobe_require(): the same rules hold at configure time and at startup.
#pragma once

#include "base/finding.hpp"
#include "gpu/build.hpp"
#include "gpu/gpu.hpp"
#include "gpu/tables/features.hpp"

namespace gpuprobe::gpu {

bool gpu_has(const Gpu& gpu, const GpuFeature& feature);
/// The most that a block can opt in to: what its driver has said, or else the table.
std::int64_t shared_memory_of(const Gpu& gpu);

/// What a GPU lacks, as the rest of a sentence about it. Empty when nothing that is known does.
std::string shortfall(const Requirements& requirements, const Gpu& gpu);

/// Adds `requirement-unmet` when `found` is below `needed`. `where` is empty when it is missing.
void require_version(Findings& findings, string_view title, const Version& needed,
                     const Version& found, string_view where, string_view fix);

}  // namespace gpuprobe::gpu
