// The libraries of packages that list no files, or whose files stay in a tree of sources.
#pragma once

#include "packages/package.hpp"

namespace gpuprobe::packages {

/// Adds the libraries of the top-level module or package at `path`, which has no suffix.
void add_libraries_of_module(Package& package, const std::string& path);

/// Adds the libraries that an editable install's .pth files and import hooks lead to. `record` is
/// its RECORD, and `modules` are the names in its top_level.txt, if it has one.
void add_editable_libraries(Package& package, string_view record, const Strings& modules);

}  // namespace gpuprobe::packages
