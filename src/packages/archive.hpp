// Reads a zip or tar archive from its start to its end, and verifies its checksums on the way.
#pragma once

#include <memory>

#include "packages/byte_stream.hpp"

namespace gpuprobe::packages {

/// What the first bytes of a file show it to be.
enum class Wrapping { none, zip, tar, gzip, other_compression };

inline Wrapping wrapping_of(string_view start) {
  constexpr std::size_t tar_magic_at = 257;
  if (start.size() > tar_magic_at && starts_with(start.substr(tar_magic_at), "ustar"))
    return Wrapping::tar;
  if (starts_with(start, "PK\x03\x04")) return Wrapping::zip;
  if (starts_with(start, "\x1f\x8b")) return Wrapping::gzip;
  for (const char* magic : {"BZh", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}) {
    if (starts_with(start, magic)) return Wrapping::other_compression;
  }
  return Wrapping::none;
}

/// The content of a stream that may be compressed with gzip, bzip2, xz or zstd.
std::unique_ptr<ByteStream> decompressed(PeekedStream& source);

struct ArchiveMember {
  enum class Type { file, folder, link, hard_link, other } type = Type::file;
  std::string name;    ///< Without a leading "./".
  std::string target;  ///< Of a link.
  std::int64_t size = 0;
  bool is_executable = false;
};

/// As a stream, it gives the content of the current member. Everything throws Damage, also in a
/// build without libarchive.
class ArchiveReader : public ByteStream {
 public:
  /// A zip archive, or a tar archive that may be compressed.
  explicit ArchiveReader(const std::string& path);
  /// A plain tar archive whose digest is known, so that it need not mark its end.
  explicit ArchiveReader(ByteStream& tar);
  ~ArchiveReader() override;

  /// Empty at the end. In a zip archive it gets past a member that was damaged.
  std::optional<ArchiveMember> next_member();
  string_view next() override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether it is named as a wheel or a conda package is, which holds one package and nothing else.
inline bool has_package_name(string_view path) {
  return ends_with(path, ".whl") || ends_with(path, ".conda");
}

/// A file with such a name that is no archive is a damaged one.
inline bool has_archive_name(string_view path) {
  for (const char* ending :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst"}) {
    if (ends_with(path, ending)) return true;
  }
  return has_package_name(path);
}

/// Thrown for an archive that is larger than any real one. It ends the whole archive, where Damage
/// may end only one member.
struct BeyondLimit {
  std::string what;
};

inline constexpr std::int64_t most_entries = 4'000'000;

/// Real packages and images unpack to less than 20 times their size.
inline std::int64_t most_unpacked(std::int64_t packed) {
  return (std::int64_t{1} << 30U) + 100 * packed;
}
inline constexpr const char* unpacks_too_far =
    "it unpacks to more than 1 GiB and 100 times its size";

}  // namespace gpuprobe::packages
