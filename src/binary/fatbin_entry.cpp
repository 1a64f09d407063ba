#include "binary/fatbin_entry.hpp"

#include <algorithm>

#include "binary/fat_binary_set.hpp"

namespace gpuprobe::binary {
namespace {

constexpr std::uint64_t fat_binary_header_size = 16;
constexpr std::uint64_t least_entry_header = 48;
constexpr std::uint64_t usual_entry_header = 64;
constexpr std::uint64_t entry_tag = 0x0101;

namespace entry_field {
enum : std::uint64_t {
  kind = 0x00,
  tag = 0x02,
  header_size = 0x04,  // In a member of a concatenated entry, its offset in the plain payload.
  payload_size = 0x08,
  compressed_size = 0x10,
  options = 0x14,  // In a concatenated entry, where its table of members is.
  minor_version = 0x18,
  major_version = 0x1a,
  architecture = 0x1c,
  source_name = 0x20,
  flags = 0x28,
  plain_size = 0x38,
};
}
namespace entry_kind {
enum : std::uint64_t { ptx = 1, cubin = 2, lto = 8, tile = 0x80, concatenated = 0x100 };
}
namespace entry_flag {
enum : std::uint64_t { zstd = 0x8000, arch_specific = 0x100000, family_specific = 0x200000 };
}

[[noreturn]] void malformed_entry() { throw Damage{"an entry of a fat binary is malformed"}; }

CodeObject::Kind object_kind(std::uint64_t kind) {
  switch (kind) {
    case entry_kind::ptx: return CodeObject::Kind::ptx;
    case entry_kind::cubin: return CodeObject::Kind::sass;
    case entry_kind::lto: return CodeObject::Kind::lto;
    case entry_kind::tile: return CodeObject::Kind::tile;
    default: return CodeObject::Kind::opaque_nvidia;
  }
}

CodeObject describe_object(const Bytes& header) {
  if (header.number(entry_field::tag, 2) != entry_tag) malformed_entry();
  CodeObject object;
  object.kind = object_kind(header.number(entry_field::kind, 2));
  const std::uint64_t architecture = header.number(entry_field::architecture, 4);
  if (architecture >= 10 && architecture <= 999) {
    object.capability = sm(static_cast<int>(architecture));
  } else if (object.kind != CodeObject::Kind::opaque_nvidia) {
    malformed_entry();
  }
  const std::uint64_t flags = header.number(entry_field::flags, 8);
  object.suffix = flags & entry_flag::arch_specific     ? 'a'
                  : flags & entry_flag::family_specific ? 'f'
                                                        : '\0';
  object.packing = flags & entry_flag::zstd ? Packing::zstd : Packing::plain_or_lz4;
  const int major = static_cast<int>(header.number(entry_field::major_version, 2));
  object.version = {major, static_cast<int>(header.number(entry_field::minor_version, 2))};
  if (object.kind == CodeObject::Kind::tile)  // Its version is the toolkit's, in two bytes.
    object.toolkit = object.version = {major / 256, major % 256};
  // Toolkit 12 wrote the newer format for Blackwell only.
  if (object.kind == CodeObject::Kind::sass && object.version >= Version{1, 8} &&
      object.capability < sm(100))
    object.toolkit = {13, 0};
  return object;
}

Payload describe_payload(const Bytes& header, const Bytes& padded) {
  const std::uint64_t compressed_size = header.number(entry_field::compressed_size, 4);
  if (compressed_size == 0) return {padded, Payload::Method::none, padded.size()};
  const bool zstd = (header.number(entry_field::flags, 8) & entry_flag::zstd) != 0;
  return {padded.slice(0, std::min(compressed_size, padded.size())),
          zstd ? Payload::Method::zstd : Payload::Method::lz4,
          header.size() >= usual_entry_header ? header.number(entry_field::plain_size, 8) : 0};
}

// A member's header is followed by its source's name and its options, each ended by a NUL.
std::uint64_t member_size(const Bytes& member) {
  std::uint64_t end = usual_entry_header;
  for (const std::uint64_t pair :
       {std::uint64_t{entry_field::source_name}, member.number(entry_field::options, 4)}) {
    if (pair != 0) end = std::max(end, member.number(pair, 4) + member.number(pair + 4, 4) + 1);
  }
  return (end + 7) / 8 * 8;
}

void add_entry(std::vector<FatbinEntry>& entries, const FatbinEntry& entry) {
  if (entries.size() == max_objects)
    throw Damage{"a fat binary has more entries than there are GPUs"};
  entries.push_back(entry);
}

void add_members(std::vector<FatbinEntry>& entries, const Bytes& header, const Payload& payload) {
  const Bytes table = header.from(header.number(entry_field::options, 4));
  Bytes rest = table.slice(0, table.number(4, 4)).from(8);
  for (std::uint64_t left = table.number(0, 4); left > 0; --left) {
    FatbinEntry entry{describe_object(rest), payload, rest.number(entry_field::header_size, 4),
                      rest.number(entry_field::payload_size, 8), rest};
    if (entry.size > payload.plain_size || entry.offset > payload.plain_size - entry.size)
      malformed_entry();
    entry.object.packing = Packing::concatenated;
    add_entry(entries, entry);
    rest = rest.from(member_size(rest));
  }
}

}  // namespace

bool looks_like_fatbin(const Bytes& bytes) {
  return bytes.size() >= fat_binary_header_size + least_entry_header &&
         bytes.starts_with(fatbin_signature) &&
         bytes.number(fat_binary_header_size + entry_field::tag, 2) == entry_tag;
}

Bytes first_fatbin(const Bytes& bytes) {
  if (!bytes.starts_with(fatbin_signature)) throw Damage{"a fat binary's header is malformed"};
  return bytes.slice(
      0, fat_binary_header_size + bytes.slice(fat_binary_header_size, bytes.number(8, 8)).size());
}

std::vector<FatbinEntry> fatbin_entries(const Bytes& fat_binary) {
  std::vector<FatbinEntry> entries;
  for (Bytes rest = fat_binary.from(fat_binary_header_size); rest.size() > 0;) {
    const Bytes header = rest.slice(0, rest.number(entry_field::header_size, 4));
    if (header.size() < least_entry_header) malformed_entry();
    const Bytes padded = rest.slice(header.size(), header.number(entry_field::payload_size, 8));
    const CodeObject object = describe_object(header);
    const Payload payload = describe_payload(header, padded);
    if (header.number(entry_field::kind, 2) == entry_kind::concatenated) {
      add_members(entries, header, payload);
    } else {
      add_entry(entries, {object, payload, 0, payload.plain_size, header});
    }
    rest = rest.from(header.size() + padded.size());
  }
  return entries;
}

Strings ptxas_options(const FatbinEntry& entry) {
  const std::uint64_t place = entry.header ? entry.header->number(entry_field::options, 4) : 0;
  if (!entry.header || place == 0) return {};
  const Bytes text =
      entry.header->slice(entry.header->number(place, 4), entry.header->number(place + 4, 4));
  return split(text.text(0, text.size()), " ");
}

Unpacked unpack(const Payload& payload, ZstdContext& zstd) {
  if (payload.plain_size > largest_plain_object ||
      payload.stored.size() > 2 * payload.plain_size + 64)
    return {};
  const string_view stored = payload.stored.view(0, payload.stored.size());
  switch (payload.method) {
    case Payload::Method::lz4: return decompress_lz4_block(stored, payload.plain_size);
    case Payload::Method::zstd: return decompress_zstd(stored, payload.plain_size, zstd);
    case Payload::Method::none: break;
  }
  Unpacked copy(stored.size());
  stored.copy(copy.data(), stored.size());
  return copy;
}

}  // namespace gpuprobe::binary
