// Bytes that are read once, from their start to their end.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "loader/bytes.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

inline constexpr std::size_t stream_block_size = std::size_t{1} << 18U;

class ByteStream {
 public:
  ByteStream() = default;
  virtual ~ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  /// The next bytes, which are valid until the next call. Empty at the end. Throws Damage.
  virtual string_view next() = 0;
};

/// A checksum is verified only at a stream's end.
void read_to_end(ByteStream& stream);

class FileStream : public ByteStream {
 public:
  /// Throws Error.
  explicit FileStream(const std::string& path) : file_(path) {}
  string_view next() override;

 private:
  RandomAccessFile file_;
  std::uint64_t offset_ = 0;
  std::string block_;
};

/// Shows the start of another stream, and then gives all of that stream.
class PeekedStream : public ByteStream {
 public:
  explicit PeekedStream(ByteStream& source);
  string_view next() override;
  /// 16 KiB or more, unless that is all.
  [[nodiscard]] string_view start() const { return start_; }

 private:
  ByteStream& source_;
  std::string start_;
  bool has_given_start_ = false;
};

/// Reads another stream ahead in a thread, so that unpacking it and looking at it take a core each.
class PrefetchedStream : public ByteStream {
 public:
  explicit PrefetchedStream(ByteStream& source);
  ~PrefetchedStream() override;
  string_view next() override;

 private:
  void read_ahead(ByteStream& source);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> blocks_;
  std::string current_;
  std::exception_ptr failure_;
  bool has_ended_ = false;
  std::thread reader_;
};

}  // namespace gpuprobe::packages
