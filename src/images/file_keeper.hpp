// A layer passes only once, and is too large to store. So each binary file is read as it passes,
// and of each file only the bytes are kept that a later question may need.
#pragma once

#include <functional>

#include "images/file_tree.hpp"
#include "packages/temporary_file.hpp"

namespace gpuprobe::images {

using Announce = std::function<void(const std::string& name)>;

class FileKeeper {
 public:
  /// `packed_size` is that of the image, and sets the limit on what it unpacks to.
  FileKeeper(std::int64_t packed_size, Announce announce);

  /// Counts `member` against the limits, and reads a file's `content` to its end. Throws Damage.
  LayerEntry take(ArchiveMember member, ByteStream& content);
  /// Each member of a tar archive that may be compressed.
  Layer take_layer(PeekedStream& packed);

  void allow_for(std::int64_t more_packed) {
    room_ += most_unpacked(more_packed) - most_unpacked(0);
  }

 private:
  std::shared_ptr<const KeptFile> keep(const ArchiveMember& member, ByteStream& content);
  std::shared_ptr<const KeptFile> keep_binary(const std::string& name, std::uint64_t size);
  void write_at_end(const std::string& name, ByteStream& content);

  Announce announce_;
  std::int64_t room_;
  std::int64_t entries_ = 0;
  TemporaryFile store_;
  RandomAccessFile reader_;  ///< Of that.
  std::uint64_t end_ = 0;    ///< Of what is kept in it.
};

}  // namespace gpuprobe::images
