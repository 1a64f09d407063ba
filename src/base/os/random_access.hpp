#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// A regular file, read piece by piece. Not mapped: a file that shrinks would then end the process.
class RandomAccessFile {
 public:
  /// Throws Error.
  explicit RandomAccessFile(const std::string& path);
  ~RandomAccessFile();
  RandomAccessFile(const RandomAccessFile&) = delete;
  RandomAccessFile& operator=(const RandomAccessFile&) = delete;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// False unless all `count` bytes were read.
  bool read(std::uint64_t offset, char* out, std::size_t count) const;

 private:
  std::intptr_t handle_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace gpuprobe::base
