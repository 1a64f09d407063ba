// The words that stand for many GPUs: `portable`, `all` and `all-major`.
#pragma once

#include "gpu/target.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

/// Stands in when no compiler is installed: every architecture that NVIDIA still supports.
Compiler generic_compiler();

/// The GPUs that `portable` means: all that the compiler supports. Jetsons count only on Arm.
std::vector<Capability> portable_gpus(const Compiler& compiler, bool arm);
/// The fewest targets whose code runs on all of `gpus`. With `specialize`, plain code remains for
/// the GPUs that a suffix leaves out.
Targets portable_targets(const std::vector<Capability>& gpus, const Compiler& compiler,
                         Specialize specialize);
/// The same for code that cannot do without `a` or `f`.
Targets portable_targets_with_suffix(const std::vector<Capability>& gpus, const Compiler& compiler,
                                     Specialize specialize);

/// The GPUs that ROCm supports, as far as the compiler does. `supported` is empty when any may be.
Targets portable_hip_targets(const GfxList& supported);

/// The list that CMake and nvcc make of "all" or "all-major". Empty for any other word.
ArchList expand_all(string_view word, const Compiler& compiler);

}  // namespace gpuprobe::toolchain
