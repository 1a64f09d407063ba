#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// A regular file, read piece by piece. Not mapped: a file that shrinks would then end the process.
/// The bytes of a file that is not on a disk as such.
class FileContent {
 public:
  virtual ~FileContent() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  virtual bool read(std::uint64_t offset, char* out, std::size_t count) const = 0;
};

class RandomAccessFile {
 public:
  /// Throws Error.
  explicit RandomAccessFile(const std::string& path);
  explicit RandomAccessFile(const FileContent& content)
      : content_(&content), size_(content.size()) {}
  ~RandomAccessFile();
  RandomAccessFile(const RandomAccessFile&) = delete;
  RandomAccessFile& operator=(const RandomAccessFile&) = delete;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// False unless all `count` bytes were read.
  bool read(std::uint64_t offset, char* out, std::size_t count) const;

 private:
  const FileContent* content_ = nullptr;
  std::intptr_t handle_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace gpuprobe::base
