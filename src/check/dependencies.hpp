// What the files load that no package answers for.
#pragma once

#include <map>

#include "binary/libraries.hpp"
#include "check/module.hpp"

namespace gpuprobe::check {

struct Dependencies {
  std::vector<LinkedLibrary> libraries;
  std::vector<Fault> faults;
  Findings remarks;
  std::map<std::string, Version> cudnns;  ///< By the file that loads one, under the whole loader.
};

/// A plug-in among `paths` may also get one of `neighbours`.
Dependencies find_dependencies(const Strings& paths, const Strings& neighbours, Reach reach);

}  // namespace gpuprobe::check
