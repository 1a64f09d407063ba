// Reads glibc's /etc/ld.so.cache.
#pragma once

#include "base/text.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

/// The paths that the cache lists for the library `name`, in its order. A damaged cache lists none,
/// since the loader ignores such a cache too.
Strings paths_in_loader_cache(string_view cache, string_view name);

}  // namespace gpuprobe::loader
