// `check --deps` for files that no package answers for.
#pragma once

#include "check/binary_files.hpp"
#include "check/rules/check_answer.hpp"

namespace gpuprobe::check {

/// Has `finder` read what each of `paths` would load, and adds to `report` what is missing. A
/// library that is missing here rules this machine out, and says nothing about another.
void check_dependencies(const Strings& paths, bool for_this_machine, BinaryFileFinder& finder,
                        CheckReport& report);

}  // namespace gpuprobe::check
