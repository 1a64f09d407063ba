// A list as other projects' variables take it. cmake/detail/known_projects.cmake says which takes
// which.
#pragma once

#include "build/module.hpp"
#include "gpu/arch.hpp"

namespace gpuprobe::build {

struct Spelling {
  const char* name;
  std::string text;
};

/// `specific` is `list` with the suffix `a` where it can have it. CUTLASS leaves its fastest
/// kernels out without.
std::vector<Spelling> spellings_of(const ArchList& list, const ArchList& specific);

}  // namespace gpuprobe::build
