// Whether a program can run on this machine: the verdict of verify() and of the startup check.
#pragma once

#include <gpuprobe/results.hpp>

#include "binary/rules/file_check.hpp"
#include "loader/loaded_library.hpp"
#include "machine/reports.hpp"
#include "startup/module.hpp"

namespace gpuprobe::startup {

/// The GPUs that a program here would get, with what the environment says about PTX.
Targets runnable_gpus(const Machine& machine, const JitVariables& jit);
Target with_jit_variables(Target target, const JitVariables& jit);

/// Holds a build against a machine. The GPU code in `files` overrules the build's lists; the first
/// is the program's own. They have been judged against runnable_gpus().
Verification judge_build(const Build& build, const std::vector<FileCheck>& files,
                         const Machine& machine, const JitVariables& jit);

/// Whether it is no yes only because a driver could not be asked.
bool has_no_answer(const Verification& result);

/// For each of library_kinds, what loads; empty for one that the program neither links nor
/// requires.
using ProgramLibraries = std::vector<std::optional<LoadedLibrary>>;

/// Adds to the verdict of judge_build() what those libraries mean for it.
void judge_libraries(Verification& result, const Build& build, const ProgramLibraries& libraries);

}  // namespace gpuprobe::startup
