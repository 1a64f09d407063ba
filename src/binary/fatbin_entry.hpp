// The images in one of NVIDIA's containers. docs/formats.md describes the format.
#pragma once

#include "binary/compression.hpp"
#include "binary/device_code.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

/// How a container starts: the magic number, version 1, and a header of 16 bytes.
inline constexpr string_view fatbin_signature("\x50\xed\x55\xba\x01\x00\x10\x00", 8);

/// No image is decompressed beyond this. NCCL's largest has 127 MiB.
inline constexpr std::uint64_t largest_plain_image = std::uint64_t{1} << 30U;

/// What holds an image in the file. With `nvcc --concat`, several images share one.
struct Payload {
  Bytes stored;
  enum class Method { none, lz4, zstd } method;
  std::uint64_t plain_size;
};

struct FatbinEntry {
  Image image;
  Payload payload;
  std::uint64_t offset;  ///< Of the image in the plain payload.
  std::uint64_t size;
};

/// Whether `bytes` start with a container's header and an entry's, and not just with the signature.
bool looks_like_fatbin(const Bytes& bytes);
/// The container that `bytes` start with, header included.
Bytes first_fatbin(const Bytes& bytes);
std::vector<FatbinEntry> fatbin_entries(const Bytes& container);
/// Empty when it cannot be decompressed, or is beyond the limit.
Unpacked unpack(const Payload& payload, ZstdContext& zstd);

}  // namespace gpuprobe::binary
