// Whether a program can run on this machine: the verdict of verify() and of the startup check.
#pragma once

#include <gpuprobe/results.hpp>
#include <optional>
#include "binary/rules/software.hpp"
#include "gpu/build.hpp"
#include "loader/loaded_library.hpp"
#include "startup/module.hpp"

namespace gpuprobe::startup {

/// For each of library_kinds, what loads; empty for one that the program neither links nor
/// requires.
using ProgramLibraries = std::vector<std::optional<LoadedLibrary>>;

struct StartFacts {
  Machine machine;
  JitRules jit = {};
  ProgramLibraries libraries = {};
  std::string advice = {};  ///< From its author, for users who cannot rebuild it.
};

/// `built` says for people what the program holds.
Verification judge_start(const Build& build, const Software& program, const std::string& built,
                         const StartFacts& facts);

/// The same for a program that is known by its build's lists alone.
Verification judge_lists(const Build& build, const StartFacts& facts);

/// Whether it is no yes only because a driver could not be asked.
bool has_no_answer(const Verification& result);

}  // namespace gpuprobe::startup
