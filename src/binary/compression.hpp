#pragma once

#include <memory>

#include "base/text.hpp"
#include "binary/module.hpp"

namespace gpuprobe::binary {

/// Memory to decompress into. A string would be filled with zeros first.
class Unpacked {
 public:
  Unpacked() = default;
  explicit Unpacked(std::size_t size) : data_(new char[size]), size_(size) {}

  char* data() { return data_.get(); }
  [[nodiscard]] string_view view() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<char[]> data_;
  std::size_t size_ = 0;
};

/// libzstd's working memory, made on first use, for one thread at a time. Use one for many code
/// objects: libzstd queries the processor whenever it makes a context, which is slow in a virtual
/// machine.
class ZstdContext {
 public:
  /// Null where libzstd is not installed.
  void* get();

 private:
  std::unique_ptr<void, std::size_t (*)(void*)> context_{nullptr, nullptr};
};

// Each gives exactly `size` bytes, or none.

Unpacked decompress_lz4_block(string_view input, std::size_t size);
/// Through the system's libzstd, so none where that is not installed.
Unpacked decompress_zstd(string_view input, std::size_t size, ZstdContext& context);

// Each gives the first `size` bytes from the start of a stream, or as many as it can.

/// libzstd reserves memory for the window, and refuses one above 128 MiB.
std::string start_of_zstd(string_view input, std::size_t size);
/// Through the system's zlib.
std::string start_of_zlib(string_view input, std::size_t size);

}  // namespace gpuprobe::binary
