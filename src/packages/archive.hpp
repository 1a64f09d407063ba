// Reads a wheel, a conda package or a tar archive from its start to its end.
#pragma once

#include <memory>

#include "base/text.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

class ArchiveReader {
 public:
  /// Each of these throws Damage, also in a build without libarchive.
  explicit ArchiveReader(const std::string& path);
  ~ArchiveReader();
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  /// Steps to the next regular file, and gives its name. Empty at the end.
  std::optional<std::string> next();
  /// The file's next bytes, at most `limit`. Empty at its end.
  std::string read(std::size_t limit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether it is named as a wheel or a conda package is, which holds one package and nothing else.
inline bool has_package_name(string_view path) {
  return ends_with(path, ".whl") || ends_with(path, ".conda");
}

inline bool has_archive_name(string_view path) {
  for (const char* ending :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"}) {
    if (ends_with(path, ending)) return true;
  }
  return has_package_name(path);
}

}  // namespace gpuprobe::packages
