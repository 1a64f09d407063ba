#pragma once

#include "check/binary_files.hpp"

namespace gpuprobe::check {

/// Visits the files in an archive that may be binaries, each through a temporary copy, and adds the
/// archive's packages to `packages`. Returns whether it has any. Throws Damage, and Error when a
/// copy cannot be written.
bool read_archive_members(const std::string& path, const std::string& key, PackageIndex& packages,
                          Search search, const BinaryFileFinder::Announce& announce,
                          const BinaryFileFinder::Visit& visit);

}  // namespace gpuprobe::check
