// The code objects in one of NVIDIA's fat binaries. docs/formats.md describes the format.
#pragma once

#include "binary/compression.hpp"
#include "binary/device_code.hpp"
#include "loader/bytes.hpp"

namespace gpuprobe::binary {

/// How a fat binary starts: the magic number, version 1, and a header of 16 bytes.
inline constexpr string_view fatbin_signature("\x50\xed\x55\xba\x01\x00\x10\x00", 8);

/// No code object is decompressed beyond this. NCCL's largest has 127 MiB.
inline constexpr std::uint64_t largest_plain_object = std::uint64_t{1} << 30U;

/// What holds a code object in the file. With `nvcc --concat`, several code objects share one.
struct Payload {
  Bytes stored;
  enum class Method { none, lz4, zstd } method;
  std::uint64_t plain_size;
};

struct FatbinEntry {
  CodeObject object;
  Payload payload;
  std::uint64_t offset;  ///< Of the code object in the plain payload.
  std::uint64_t size;
  std::optional<Bytes> header = {};
};

/// Whether `bytes` start with a fat binary's header and an entry's, and not just with the
/// signature.
bool looks_like_fatbin(const Bytes& bytes);
/// The fat binary that `bytes` start with, header included.
Bytes first_fatbin(const Bytes& bytes);
std::vector<FatbinEntry> fatbin_entries(const Bytes& fat_binary);
/// What the driver is to give its ptxas for this entry's PTX, such as -maxrregcount.
Strings ptxas_options(const FatbinEntry& entry);
/// Empty when it cannot be decompressed, or is beyond the limit.
Unpacked unpack(const Payload& payload, ZstdContext& zstd);

}  // namespace gpuprobe::binary
