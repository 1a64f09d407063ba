// Finds libraries where glibc's loader or Windows' would, without loading them.
#pragma once

#include "loader/loading.hpp"
#include "loader/section.hpp"

namespace gpuprobe::loader {

/// A file that cannot be read links to nothing. Whoever reads its GPU code reports why.
Linkage read_linkage(const std::string& path);

/// A file that loads others, with the folders that it and those before it bring to the search.
struct LoadingFile {
  /// With an empty `path`, only the environment and the system's folders count. `parent` has loaded
  /// it.
  LoadingFile(const std::string& path, const LoadingFile* parent);

  Linkage linkage;
  std::string origin;          ///< Its $ORIGIN.
  std::string program_origin;  ///< That of the first file.
  std::vector<FoundLibrary> rpath;
  std::vector<FoundLibrary> runpath;
};

class LibraryLocator {
 public:
  LibraryLocator();

  /// The file that the executable or library `user` would get for `name`; empty when there is none.
  [[nodiscard]] std::string find(const std::string& name, const std::string& user) const;
  /// Each copy of `name` that fits `user`, in the loader's order.
  [[nodiscard]] std::vector<FoundLibrary> copies(const std::string& name,
                                                 const LoadingFile& user) const;

 private:
  [[nodiscard]] Strings cached_paths(string_view name) const;

  std::string library_folder_;  ///< The system's, below / and /usr.
  std::string cache_;           ///< glibc's /etc/ld.so.cache.
  Strings hwcaps_;              ///< The subfolders for this processor, best first.
};

}  // namespace gpuprobe::loader
