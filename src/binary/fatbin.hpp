// Finds and counts NVIDIA's fat binaries.
#pragma once

#include <functional>
#include <map>

#include "binary/fat_binary_set.hpp"
#include "binary/fatbin_entry.hpp"

namespace gpuprobe::binary {

/// Calls `visit` with each fat binary of a range that holds nothing else but padding, and its
/// offset.
void for_each_fatbin(const Bytes& bytes,
                     const std::function<void(const Bytes&, std::uint64_t)>& visit);

struct FatbinRead {
  bool has_content = false;  ///< It holds a kernel or a device variable.
  std::optional<FatBinarySet::Handle> counted;
};

/// Reads the fat binaries of one file.
class FatbinReader {
 public:
  explicit FatbinReader(FatBinarySet& found) : found_(found) {}

  /// Counts a fat binary that has content, and the result of a device link that has code objects.
  FatbinRead read(const Bytes& bytes, FatBinary::Place place,
                  const std::optional<Declaration>& declared = {});
  /// Reads the toolkit's version from compressed cubins. Call it last, while the file is open.
  void date_compressed();

 private:
  FatBinarySet& found_;
  ZstdContext zstd_;
  /// Decompressing is slow, so each kind of fat binary is dated from its smallest cubin alone.
  std::map<std::size_t, FatbinEntry> smallest_of_kind_;
};

/// Looks for fat binaries among other data, and with `single_cubins` for those too.
void search_fatbins(const Bytes& bytes, bool single_cubins, FatBinarySet& found);

}  // namespace gpuprobe::binary
