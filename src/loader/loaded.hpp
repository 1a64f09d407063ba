// Loads cuDNN or NCCL, in a child, and asks it.
#pragma once

#include "base/timeout.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "loader/loaded_library.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

struct LibraryAnswer {
  std::string path;  ///< Where the loader found it; empty when it does not load.
  Version version;
  Version cuda;  ///< The toolkit that it was built with, if it tells.
  Findings faults;
};

/// `name` is a path, or a name for the loader to find.
LibraryAnswer ask_library(const LibraryKind& kind, const std::string& name,
                          const Isolation& isolation);

/// The library of this major version that the loader gives this process.
LoadedLibrary load_library(const LibraryKind& kind, int major, const Isolation& isolation);
/// The major version of the one that this process has loaded, looked for around `built_major`.
std::optional<int> linked_major(const LibraryKind& kind, int built_major);

/// libcudnn.so.9.1.0 gives all three parts, a wheel's libcudnn.so.9 only the first. Follows links.
Version version_in_file_name(const std::string& path);

}  // namespace gpuprobe::loader
