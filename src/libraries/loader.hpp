// Finds libraries where the system's loader would, without loading them.
#pragma once

#include "binary/section.hpp"

namespace gpuprobe::detail {

class LibraryLocator {
 public:
  LibraryLocator();

  /// The file that the executable or library `user` would get for `name`; empty when there is none.
  /// With an empty `user`, only the environment and the system's folders count.
  [[nodiscard]] std::string find(const std::string& name, const std::string& user) const;

  /// Every library that `path` loads at its start, directly or not. Adds the names that cannot be
  /// found to `missing`.
  [[nodiscard]] Strings dependencies(const std::string& path, Strings& missing) const;

 private:
  struct Loader;
  [[nodiscard]] std::string find(const std::string& name, const Loader& loader) const;
  [[nodiscard]] Strings cached_paths(string_view name) const;

  std::string cache_;  ///< glibc's /etc/ld.so.cache.
};

}  // namespace gpuprobe::detail
