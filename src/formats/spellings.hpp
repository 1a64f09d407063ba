// A list as other projects' variables take it. cmake/detail/known_projects.cmake says which takes
// which.
#pragma once

#include "model/arch.hpp"

namespace gpuprobe::detail {

struct Spelling {
  const char* name;
  std::string text;
};

std::vector<Spelling> spellings_of(const ArchList& list);

}  // namespace gpuprobe::detail
