// Finds and counts NVIDIA's containers.
#pragma once

#include <functional>
#include <map>

#include "binary/fat_binary_set.hpp"
#include "binary/fatbin_entry.hpp"

namespace gpuprobe::binary {

/// Calls `visit` with each container of a range that holds nothing else but padding, and its
/// offset.
void for_each_fatbin(const Bytes& bytes,
                     const std::function<void(const Bytes&, std::uint64_t)>& visit);

struct FatbinRead {
  bool has_content = false;  ///< It holds a kernel or a device variable.
  std::optional<ContainerSet::Handle> counted;
};

/// Reads the containers of one file.
class FatbinReader {
 public:
  explicit FatbinReader(ContainerSet& found) : found_(found) {}

  /// Counts a container that has content, and the result of a device link that has images.
  FatbinRead read(const Bytes& bytes, Container::Place place);
  /// Reads the toolkit's version from compressed cubins. Call it last, while the file is open.
  void date_compressed();

 private:
  ContainerSet& found_;
  ZstdContext zstd_;
  /// Decompressing is slow, so each kind of container is dated from its smallest cubin alone.
  std::map<std::size_t, FatbinEntry> smallest_of_kind_;
};

/// Looks for containers among other data, and with `single_cubins` for those too.
void search_fatbins(const Bytes& bytes, bool single_cubins, ContainerSet& found);

}  // namespace gpuprobe::binary
