#pragma once

#include "base/finding.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

/// A library as the loader finds it, which need not be what the build found.
struct LoadedLibrary {
  Library library;  ///< Its path is empty when it does not load.
  Findings faults;  ///< It crashed or hung, or its parts come from two installs.
};

}  // namespace gpuprobe::loader
