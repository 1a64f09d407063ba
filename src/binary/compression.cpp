#include "binary/compression.hpp"

#include "os/library.hpp"

namespace gpuprobe::detail {
namespace {

// The runtime library reads images too, and a program that links it must need no other library.
template <class Function>
Function* zstd_function(const char* name) {
  return reinterpret_cast<Function*>(SharedLibrary("libzstd.so.1").symbol(name));
}

}  // namespace

std::string decompress_lz4_block(string_view input, std::size_t size) {
  std::string out;
  std::size_t at = 0;
  const auto next = [&]() -> std::size_t {
    return at < input.size() ? static_cast<unsigned char>(input[at++]) : 0;
  };
  const auto length_from = [&next](std::size_t nibble) {
    for (std::size_t more = nibble == 15 ? 255 : 0; more == 255;) nibble += more = next();
    return nibble;
  };
  // Each sequence is some literal bytes, and then a copy of earlier output.
  while (at < input.size() && out.size() < size) {
    const std::size_t token = next();
    const std::size_t literals = length_from(token >> 4U);
    if (literals > input.size() - at) return {};
    out += input.substr(at, literals);
    at += literals;
    if (out.size() >= size) break;
    const std::size_t low = next();
    const std::size_t distance = low | next() << 8U;
    const std::size_t copied = length_from(token & 15U) + 4;
    if (distance == 0 || distance > out.size() || copied > size - out.size()) return {};
    for (std::size_t i = 0; i < copied; ++i) out += out[out.size() - distance];
  }
  return out.size() == size ? out : std::string();
}

std::string decompress_zstd(string_view input, std::size_t size) {
  static const auto decompress =
      zstd_function<std::size_t(void*, std::size_t, const void*, std::size_t)>("ZSTD_decompress");
  static const auto size_of_frame =
      zstd_function<unsigned long long(const void*, std::size_t)>("ZSTD_decompressBound");
  // A size that the frame cannot have is refused before any memory is taken for it.
  if (!decompress || (size_of_frame && size_of_frame(input.data(), input.size()) < size)) return {};
  std::string out(size, '\0');
  if (decompress(out.data(), size, input.data(), input.size()) != size) return {};
  return out;
}

std::string start_of_zstd(string_view input, std::size_t size) {
  struct Buffer {  // ZSTD_inBuffer and ZSTD_outBuffer.
    const void* data;
    std::size_t size;
    std::size_t used;
  };
  static const auto create = zstd_function<void*()>("ZSTD_createDCtx");
  static const auto release = zstd_function<std::size_t(void*)>("ZSTD_freeDCtx");
  static const auto decompress =
      zstd_function<std::size_t(void*, Buffer*, Buffer*)>("ZSTD_decompressStream");
  std::string out(size, '\0');
  void* const stream = create ? create() : nullptr;
  if (!stream) return {};
  Buffer from{input.data(), input.size(), 0};
  Buffer to{out.data(), size, 0};
  decompress(stream, &to, &from);
  release(stream);
  out.resize(to.used);
  return out;
}

std::string start_of_zlib(string_view input, std::size_t size) {
  using Uncompress = int(void*, unsigned long*, const void*, unsigned long);
  static const auto uncompress =
      reinterpret_cast<Uncompress*>(SharedLibrary("libz.so.1").symbol("uncompress"));
  if (!uncompress) return {};
  std::string out(size, '\0');
  auto written = static_cast<unsigned long>(size);
  uncompress(out.data(), &written, input.data(), static_cast<unsigned long>(input.size()));
  out.resize(written);
  return out;
}

}  // namespace gpuprobe::detail
