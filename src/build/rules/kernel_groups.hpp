// gpuprobe_add_kernels(): sources that are compiled for some of the targets only.
#pragma once

#include "build/answer.hpp"
#include "build/request.hpp"
#include "toolchain/compiler.hpp"

namespace gpuprobe::build {

/// The compute capabilities that a build is meant for, ascending. For a list of the user's, its
/// entries'.
std::vector<Capability> meant_gpus(const CudaChoice& build);

/// For each of `gpus`, the highest of the architectures in `written_for` that runs on it. As in
/// TORCH_CUDA_ARCH_LIST, one reaches a later generation only with +PTX. Throws Error.
ArchList list_written_for(const Strings& written_for, const std::vector<Capability>& gpus,
                          const Compiler& compiler);

/// `list` with the suffix `a` for each of `gpus` that it has machine code for.
ArchList specialized_list(const ArchList& list, const std::vector<Capability>& gpus,
                          const Compiler& compiler);

/// A C expression in `cc` that holds where the group surely runs and its requirements are met.
std::string run_on_condition(const NamedGroup& group);

/// A row for each group and a column for each GPU, with the entry that serves it.
Strings group_table(const std::vector<NamedGroup>& groups, const std::vector<Capability>& gpus);

}  // namespace gpuprobe::build
