#pragma once

#include "check/binary_files.hpp"

namespace gpuprobe::check {

/// Whether its bytes show an archive that may hold binaries or packages, whatever its name.
bool is_archive_of_software(const std::string& path);

struct ArchiveContents {
  bool has_packages = false;
  std::vector<std::pair<std::string, Damage>> damaged;  ///< The archive itself, or members.
};

/// Visits the files in an archive that may be binaries, each through a temporary copy, and adds the
/// archive's packages to `packages`. Throws Error when a copy cannot be written.
ArchiveContents read_archive_members(const std::string& path, const std::string& key,
                                     PackageIndex& packages, Search search,
                                     const BinaryFileFinder::Announce& announce,
                                     const BinaryFileFinder::Visit& visit);

}  // namespace gpuprobe::check
