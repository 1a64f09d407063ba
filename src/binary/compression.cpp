#include "binary/compression.hpp"

#include <algorithm>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/library.hpp"
#include "base/os/process.hpp"

namespace gpuprobe::binary {
namespace {

// The runtime library reads code objects too, and a program that links it must need no other
// library.
SharedLibrary load_zstd() {
  if (!on_windows) return SharedLibrary("libzstd.so.1");
  // Windows has none of its own. conda, vcpkg, MSYS2 and Git for Windows do.
  Strings folders = split_paths(variable("PATH"));
  folders.insert(folders.begin(), parent_path(module_path(nullptr)));
  for (const std::string& folder : folders) {
    for (const char* name : {"zstd.dll", "libzstd.dll", "../mingw64/bin/libzstd.dll"}) {
      const std::string path = join_path(folder, name);
      if (!is_absolute(path) || !is_file(path)) continue;
      if (SharedLibrary library(path); library) return library;
    }
  }
  return SharedLibrary("zstd.dll");
}

template <class Function>
Function* zstd_function(const char* name) {
  static const SharedLibrary library = load_zstd();
  return reinterpret_cast<Function*>(library.symbol(name));
}

}  // namespace

void* ZstdContext::get() {
  static const auto create = zstd_function<void*()>("ZSTD_createDCtx");
  static const auto release = zstd_function<std::size_t(void*)>("ZSTD_freeDCtx");
  if (!context_ && create) context_ = {create(), release};
  return context_.get();
}

Unpacked decompress_lz4_block(string_view input, std::size_t size) {
  constexpr std::size_t highest_ratio = 255;
  if (size / highest_ratio > input.size()) return {};
  Unpacked result(size);
  char* const out = result.data();
  std::size_t written = 0;
  std::size_t at = 0;
  const auto next = [&]() -> std::size_t {
    return at < input.size() ? static_cast<unsigned char>(input[at++]) : 0;
  };
  const auto length_from = [&next](std::size_t nibble) {
    for (std::size_t more = nibble == 15 ? 255 : 0; more == 255;) nibble += more = next();
    return nibble;
  };
  // Each sequence is some literal bytes, and then a copy of earlier output.
  while (at < input.size() && written < size) {
    const std::size_t token = next();
    const std::size_t literals = length_from(token >> 4U);
    if (literals > input.size() - at || literals > size - written) return {};
    written += input.copy(out + written, literals, at);
    at += literals;
    if (written == size) break;
    const std::size_t low = next();
    const std::size_t distance = low | next() << 8U;
    const std::size_t copied = length_from(token & 15U) + 4;
    if (distance == 0 || distance > written || copied > size - written) return {};
    // A copy that overlaps its source repeats it.
    const std::size_t from = written - distance;
    for (const std::size_t end = written + copied; written < end;) {
      const std::size_t part = std::min(written - from, end - written);
      std::copy_n(out + from, part, out + written);
      written += part;
    }
  }
  if (written != size) return {};
  return result;
}

Unpacked decompress_zstd(string_view input, std::size_t size, ZstdContext& context) {
  static const auto decompress =
      zstd_function<std::size_t(void*, void*, std::size_t, const void*, std::size_t)>(
          "ZSTD_decompressDCtx");
  static const auto size_of_frame =
      zstd_function<unsigned long long(const void*, std::size_t)>("ZSTD_decompressBound");
  // A size that the frame cannot have is refused before any memory is taken for it.
  if (!context.get() || (size_of_frame && size_of_frame(input.data(), input.size()) < size))
    return {};
  Unpacked out(size);
  if (decompress(context.get(), out.data(), size, input.data(), input.size()) != size) return {};
  return out;
}

std::string start_of_zstd(string_view input, std::size_t size) {
  struct Buffer {  // ZSTD_inBuffer and ZSTD_outBuffer.
    const void* data;
    std::size_t size;
    std::size_t used;
  };
  static const auto decompress =
      zstd_function<std::size_t(void*, Buffer*, Buffer*)>("ZSTD_decompressStream");
  std::string out(size, '\0');
  ZstdContext context;
  if (!context.get()) return {};
  Buffer from{input.data(), input.size(), 0};
  Buffer to{out.data(), size, 0};
  decompress(context.get(), &to, &from);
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

}  // namespace gpuprobe::binary
