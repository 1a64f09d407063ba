// Follows the loader through all that a file needs at its start.
#pragma once

#include <map>

#include "loader/locator.hpp"

namespace gpuprobe::loader {

class LoadOrderReader {
 public:
  /// Libraries that the program has loaded before, by name. The loader takes them without a search.
  std::map<std::string, FoundLibrary> already_loaded;
  /// Libraries that it may have loaded, by name. They serve where the search finds nothing.
  std::map<std::string, FoundLibrary> perhaps_loaded;

  /// The program that loads the file, if it is a plug-in. Its RPATH counts too.
  std::string host;

  /// `opened_later` are libraries that it opens by name, and cannot do without. `opener` is the
  /// start of the name of the library that opens them, where that is known.
  [[nodiscard]] LoadOrder read(const std::string& path, const Strings& opened_later = {},
                               string_view opener = {}) const;
  /// Null for a file that is no ELF file, or cannot be read. Each file is read once.
  const Symbols* symbols(const std::string& path);

  /// Each copy of `name` that `user` could get, in the order in which it would take them.
  [[nodiscard]] std::vector<FoundLibrary> copies(const std::string& name,
                                                 const LoadingFile& user) const;

 private:
  LibraryLocator locator_;
  std::map<std::string, std::optional<Symbols>> symbols_;
};

/// Whether it is the DLL that an interpreter has loaded before any extension.
bool is_pythons_dll(string_view name);

}  // namespace gpuprobe::loader
