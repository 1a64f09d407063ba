// What the files load that no package answers for.
#pragma once

#include "binary/libraries.hpp"
#include "check/module.hpp"

namespace gpuprobe::check {

struct Dependencies {
  std::vector<LinkedLibrary> libraries;
  std::vector<Fault> faults;
  Findings remarks;
};

/// A plug-in among `paths` may also get one of `neighbours`.
Dependencies find_dependencies(const Strings& paths, const Strings& neighbours, Reach reach);

}  // namespace gpuprobe::check
