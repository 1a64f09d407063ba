// Checks of a list that GpuProbe did not plan.
#pragma once

#include "build/rules/choices.hpp"

namespace gpuprobe::build {

/// Whether `list` has an entry for the GPU of `arch`, with whatever suffix.
bool names_gpu(const ArchList& list, const Arch& arch);
/// A project may add suffixes and PTX as it sees fit.
bool names_same_gpus(const ArchList& a, const ArchList& b);

/// The user's list with `all` and `all-major` spelled out; empty for OFF. Throws Error for a list
/// that CMake refuses.
ArchList read_own_list(const Given& given, const Compiler& compiler);

/// What the compiler's flags add to the list. nvcc's -arch=native gets a finding where it misleads.
ArchList architectures_from_flags(const Situation& situation, Findings& findings);

/// One finding for all the entries that the compiler rejects; empty when it takes them all.
std::optional<Finding> explain_rejected_entries(const Situation& situation, const ArchList& list);

/// How to give `targets` their machine code without losing what `list` has, through the variable
/// that decides it.
std::string widening_advice(const Situation& situation, const ArchList& list,
                            const Targets& targets);

/// The same for a list that the project sets.
std::string project_list_advice(const Request& request, const ArchList& better);

/// " nvcc 13.0 is installed: use ...", if another toolkit has machine code for all of `targets`.
std::string other_compiler_advice(const Facts& facts, const Targets& targets);

}  // namespace gpuprobe::build
