// The texts and tables of Apptainer's images.
#pragma once

#include "images/module.hpp"
#include "loader/bytes.hpp"
#include "packages/archive.hpp"

namespace gpuprobe::images {

/// `start` is a file's first bytes.
bool is_sif(string_view start);
bool is_squashfs(string_view start);

struct SifContents {
  std::uint64_t root_offset = 0;  ///< Of its SquashFS.
  bool has_overlay = false;
};

/// Throws Damage, also for a root that is encrypted.
SifContents read_sif(const Bytes& file);

/// The table that `unsquashfs -pf` prints before the files' data, which follow in its order. Throws
/// Damage.
std::vector<ArchiveMember> read_pseudo_listing(string_view text);

}  // namespace gpuprobe::images
