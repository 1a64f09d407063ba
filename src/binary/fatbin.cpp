#include "binary/fatbin.hpp"

#include <algorithm>

#include "binary/cubin.hpp"
#include "loader/elf.hpp"

namespace gpuprobe::binary {
namespace {

// Empty when the payload could not be decompressed.
string_view object_in(const Unpacked& payload, const FatbinEntry& entry) {
  return payload.view().empty() ? string_view() : payload.view().substr(entry.offset, entry.size);
}

bool may_be_empty(const FatbinEntry& entry) {
  constexpr std::uint64_t largest_empty = 8192;  // With debug information, nvcc's are near 3000.
  return (entry.object.kind == CodeObject::Kind::sass ||
          entry.object.kind == CodeObject::Kind::ptx) &&
         entry.size > 0 && entry.size <= largest_empty &&
         entry.payload.plain_size <= largest_empty * max_objects &&
         entry.payload.stored.size() <= 2 * entry.payload.plain_size + 64;
}

bool has_content(const FatbinEntry& entry, ZstdContext& zstd) {
  const bool ptx = entry.object.kind == CodeObject::Kind::ptx;
  if (ptx && entry.size < 80) return false;  // That is no more than its first three lines.
  const Unpacked payload = unpack(entry.payload, zstd);
  const string_view object = object_in(payload, entry);
  // Without libzstd, only a cubin that is too small for any kernel is passed over.
  if (object.empty())
    return ptx || entry.size >= (entry.object.version < Version{1, 8} ? 1300U : 2400U);
  return ptx ? ptx_has_content(object) : cubin_has_content(object);
}

bool is_empty(const std::vector<FatbinEntry>& entries, FatBinarySet& found, ZstdContext& zstd) {
  return std::all_of(entries.begin(), entries.end(), may_be_empty) &&
         std::none_of(entries.begin(), entries.end(), [&](const FatbinEntry& entry) {
           const Bytes& stored = entry.payload.stored;
           std::optional<bool>& content =
               found.content_of(format("{} {}", {entry.offset, stored.view(0, stored.size())}));
           if (!content) content = has_content(entry, zstd);
           return *content;
         });
}

// The cubin to ask for the toolkit, where the headers leave open what a rule depends on. They give
// at most its major version, and for Ampere's code on Orin the minor one counts too.
const FatbinEntry* cubin_to_date(const std::vector<FatbinEntry>& entries) {
  const FatbinEntry* smallest = nullptr;
  bool has_major = false;
  bool has_ampere = false;
  for (const FatbinEntry& entry : entries) {
    if (is_compiled_by_driver(entry.object)) return nullptr;
    if (entry.object.kind != CodeObject::Kind::sass) continue;
    has_major = has_major || entry.object.toolkit;
    has_ampere = has_ampere || entry_of(entry.object).capability.major == 8;
    if (!smallest || entry.payload.plain_size < smallest->payload.plain_size) smallest = &entry;
  }
  return has_major && !has_ampere ? nullptr : smallest;
}

// What a cubin says of its toolkit holds for its whole fat binary.
void date_fat_binary(FatBinary& fat_binary, const Bytes& cubin) {
  const Version toolkit = is_elf(cubin) ? read_cubin(cubin).toolkit : Version();
  for (CodeObject& object : fat_binary.objects) object.toolkit = std::max(object.toolkit, toolkit);
}

void search_cubins(const Bytes& bytes, FatBinarySet& found) {
  for (std::uint64_t at = 0; (at = bytes.find("\177ELF\2\1\1", at)) != Bytes::npos; ++at) {
    const Bytes rest = bytes.from(at);
    if (rest.size() < 64 || elf_machine(rest) != elf_machine_cuda) continue;
    const Bytes cubin = rest.slice(0, std::min(rest.size(), elf_size(rest)));
    found.add({FatBinary::Place::bare, {read_cubin(rest)}}, found.origin_of(cubin));
  }
}

}  // namespace

void for_each_fatbin(const Bytes& bytes,
                     const std::function<void(const Bytes&, std::uint64_t)>& visit) {
  for (std::uint64_t at = bytes.skip_zeros(0); at < bytes.size(); at = bytes.skip_zeros(at)) {
    const Bytes fat_binary = first_fatbin(bytes.from(at));
    visit(fat_binary, at);
    at += fat_binary.size();
  }
}

FatbinRead FatbinReader::read(const Bytes& bytes, FatBinary::Place place,
                              const std::optional<Declaration>& declared) {
  FatBinary fat_binary;
  fat_binary.declared = declared;
  fat_binary.place = place;
  const std::vector<FatbinEntry> entries = fatbin_entries(bytes);
  for (const FatbinEntry& entry : entries) fat_binary.objects.push_back(entry.object);
  const bool content = !is_empty(entries, found_, zstd_);
  // The driver takes a link's result that fits, even when the link has dropped every kernel.
  if (entries.empty() || (!content && place != FatBinary::Place::link_result)) return {};

  const FatbinEntry* cubin = cubin_to_date(entries);
  const bool compressed = cubin && cubin->payload.method != Payload::Method::none;
  if (cubin && !compressed)
    date_fat_binary(fat_binary, cubin->payload.stored.slice(cubin->offset, cubin->size));
  const FatBinarySet::Handle counted = found_.add(fat_binary, found_.origin_of(bytes));
  if (compressed && found_.dated_kinds.count(counted.kind) == 0) {
    FatbinEntry& smallest = smallest_of_kind_.try_emplace(counted.kind, *cubin).first->second;
    if (cubin->payload.plain_size < smallest.payload.plain_size) smallest = *cubin;
  }
  return {content, counted};
}

void FatbinReader::date_compressed() {
  constexpr std::uint64_t largest_small_cubin = 4U << 20U;
  for (const auto& [kind, cubin] : smallest_of_kind_) {
    if (cubin.payload.plain_size > largest_small_cubin) {
      if (!found_.bytes_for_dating) continue;
      if (cubin.payload.plain_size > *found_.bytes_for_dating)
        throw Damage{format("its toolkit shows only in code that would decompress to more than {}",
                            {size_text(largest_plain_object)})};
      *found_.bytes_for_dating -= cubin.payload.plain_size;
    }
    const Unpacked payload = unpack(cubin.payload, zstd_);
    ByteSource source(object_in(payload, cubin));
    date_fat_binary(found_.kind({kind, {}}), Bytes(source));
    found_.dated_kinds.insert(kind);
  }
}

void search_fatbins(const Bytes& bytes, bool single_cubins, FatBinarySet& found) {
  FatbinReader fatbins(found);
  std::uint64_t searched = 0;  // For single cubins, which lie between the fat binaries.
  for (std::uint64_t at = 0; (at = bytes.find(fatbin_signature, at)) != Bytes::npos;) {
    // A program that reads fat binaries, such as this one, holds the signature too.
    const Bytes rest = bytes.from(at);
    if (!looks_like_fatbin(rest)) {
      ++at;
      continue;
    }
    const Bytes fat_binary = first_fatbin(rest);
    fatbins.read(fat_binary, FatBinary::Place::embedded);
    if (single_cubins) search_cubins(bytes.slice(searched, at - searched), found);
    searched = at += fat_binary.size();
  }
  if (single_cubins) search_cubins(bytes.from(searched), found);
  fatbins.date_compressed();
}

}  // namespace gpuprobe::binary
