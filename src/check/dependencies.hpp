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

Dependencies find_dependencies(const Strings& paths, Reach reach);

}  // namespace gpuprobe::check
