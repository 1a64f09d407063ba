// Checked access to a file's bytes. The readers trust no offset or size, and rely on this to say
// so.
#pragma once

#include "base/os/random_access.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

/// Thrown when a file contradicts itself.
struct Damage {
  std::string what;
};

/// A file or a text in memory. It allows a few passes over its bytes, so that no file whose parts
/// overlap or point at one another can keep a reader busy.
class ByteSource {
 public:
  explicit ByteSource(const RandomAccessFile& file);
  explicit ByteSource(string_view memory);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Valid until the next call.
  string_view read(std::uint64_t offset, std::size_t count);

 private:
  void move_window(std::uint64_t offset, std::size_t count);

  const RandomAccessFile* file_ = nullptr;
  string_view window_;
  std::uint64_t window_offset_ = 0;
  std::uint64_t size_;
  std::uint64_t budget_;
  std::string buffer_;
};

/// A range of a source. Offsets are relative to it, and one outside it throws Damage.
class Bytes {
 public:
  static constexpr std::uint64_t npos = UINT64_MAX;

  explicit Bytes(ByteSource& source) : source_(&source), size_(source.size()) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Where it starts in its source.
  [[nodiscard]] std::uint64_t start() const { return begin_; }
  [[nodiscard]] Bytes slice(std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] Bytes from(std::uint64_t offset) const;

  /// A little-endian number of `width` bytes.
  [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::size_t width) const;
  /// At most `limit` bytes; fewer at the end.
  [[nodiscard]] std::string text(std::uint64_t offset, std::size_t limit) const;
  /// The same, up to the first NUL.
  [[nodiscard]] std::string c_string(std::uint64_t offset, std::size_t limit) const;
  /// Like text(), without a copy. Of a file it is valid until the next read, and of memory for
  /// good.
  [[nodiscard]] string_view view(std::uint64_t offset, std::size_t limit) const;
  /// The same for a text of any length that a NUL ends.
  [[nodiscard]] string_view view_to_nul(std::uint64_t offset) const;
  [[nodiscard]] bool starts_with(string_view prefix) const;
  [[nodiscard]] std::uint64_t find(string_view needle, std::uint64_t offset = 0) const;
  /// The offset of the first byte from `offset` on that is not zero, or size().
  [[nodiscard]] std::uint64_t skip_zeros(std::uint64_t offset) const;
  /// Whether it ends in more zeros than any image does, as a copy that was interrupted may.
  [[nodiscard]] bool ends_in_zeros() const;

 private:
  void check(std::uint64_t offset, std::uint64_t size) const;
  [[noreturn]] void throw_beyond_end() const;

  ByteSource* source_;
  std::uint64_t begin_ = 0;
  std::uint64_t size_;
};

}  // namespace gpuprobe::loader
