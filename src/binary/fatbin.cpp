#include "binary/fatbin.hpp"

#include <algorithm>

#include "binary/compression.hpp"
#include "binary/cubin.hpp"
#include "binary/elf.hpp"

namespace gpuprobe::detail {
namespace {

constexpr std::uint64_t container_header_size = 16;
constexpr std::uint64_t least_entry_header = 48;
constexpr std::uint64_t entry_tag = 0x0101;

namespace entry_flag {
enum : std::uint64_t { zstd = 0x8000, arch_specific = 0x100000, family_specific = 0x200000 };
}

struct FatbinEntry {
  Image image;
  Bytes payload;
  std::uint64_t compressed_size;  ///< 0 when it is stored plain.
  std::uint64_t plain_size;
  std::uint64_t size;  ///< With its header.
};

FatbinEntry read_fatbin_entry(const Bytes& bytes) {
  const std::uint64_t kind = bytes.number(0, 2);
  const std::uint64_t header_size = bytes.number(4, 4);
  const std::uint64_t capability = bytes.number(0x1c, 4);
  if (bytes.number(2, 2) != entry_tag || header_size < least_entry_header || capability < 10 ||
      capability > 999) {
    throw Damage{"an entry of a fat binary is malformed"};
  }
  const Bytes payload = bytes.slice(header_size, bytes.number(8, 8));
  const std::uint64_t flags = bytes.number(0x28, 8);
  const std::uint64_t compressed_size = bytes.number(0x10, 4);
  Image image;
  image.kind = kind == 1   ? Image::Kind::ptx
               : kind == 2 ? Image::Kind::sass
               : kind == 8 ? Image::Kind::lto
                           : Image::Kind::opaque_nvidia;
  image.capability = sm(static_cast<int>(capability));
  image.suffix = flags & entry_flag::arch_specific     ? 'a'
                 : flags & entry_flag::family_specific ? 'f'
                                                       : '\0';
  image.version = {static_cast<int>(bytes.number(0x1a, 2)),
                   static_cast<int>(bytes.number(0x18, 2))};
  image.zstd = (flags & entry_flag::zstd) != 0;
  // Toolkit 12 wrote the newer format for Blackwell only.
  if (image.kind == Image::Kind::sass && image.version >= Version{1, 8} &&
      image.capability < sm(100))
    image.toolkit = {13, 0};
  const std::uint64_t plain_size =
      compressed_size && header_size >= 64 ? bytes.number(0x38, 8) : payload.size();
  return {image, payload, compressed_size, plain_size, header_size + payload.size()};
}

// Empty when it cannot be decompressed.
std::string plain_image(const FatbinEntry& entry) {
  if (entry.compressed_size == 0) return entry.payload.text(0, entry.plain_size);
  if (entry.compressed_size > 2 * entry.plain_size + 64) return {};
  const std::string packed = entry.payload.text(0, entry.compressed_size);
  return entry.image.zstd ? decompress_zstd(packed, entry.plain_size)
                          : decompress_lz4_block(packed, entry.plain_size);
}

bool may_be_empty(const FatbinEntry& entry) {
  constexpr std::uint64_t largest_empty = 8192;  // With debug information, nvcc's are near 3000.
  return (entry.image.kind == Image::Kind::sass || entry.image.kind == Image::Kind::ptx) &&
         entry.plain_size > 0 && entry.plain_size <= largest_empty;
}

bool has_content(const FatbinEntry& entry) {
  const bool ptx = entry.image.kind == Image::Kind::ptx;
  if (ptx && entry.plain_size < 80) return false;  // That is no more than its first three lines.
  const std::string image = plain_image(entry);
  // Without libzstd, only a cubin that is too small for any kernel is passed over.
  if (image.empty())
    return ptx || entry.plain_size >= (entry.image.version < Version{1, 8} ? 1300U : 2400U);
  return ptx ? ptx_has_content(image) : cubin_has_content(image);
}

bool is_empty(const std::vector<FatbinEntry>& entries, ContainerSet& found) {
  return std::all_of(entries.begin(), entries.end(), may_be_empty) &&
         std::none_of(entries.begin(), entries.end(), [&found](const FatbinEntry& entry) {
           std::optional<bool>& content =
               found.content_of(entry.payload.text(0, 2 * entry.plain_size + 64));
           if (!content) content = has_content(entry);
           return *content;
         });
}

// What a cubin says of its toolkit holds for its whole container.
void date_container(Container& container, const Bytes& cubin) {
  const Version toolkit = is_elf(cubin) ? read_cubin(cubin).toolkit : Version();
  for (Image& image : container.images) image.toolkit = std::max(image.toolkit, toolkit);
}

void search_cubins(const Bytes& bytes, ContainerSet& found) {
  for (std::uint64_t at = 0; (at = bytes.find("\177ELF\2\1\1", at)) != Bytes::npos; ++at) {
    const Bytes rest = bytes.from(at);
    if (rest.size() >= 64 && elf_machine(rest) == elf_machine_cuda)
      found.add({Container::Place::bare, {read_cubin(rest)}});
  }
}

}  // namespace

Bytes first_fatbin(const Bytes& bytes) {
  if (!bytes.starts_with(fatbin_signature)) throw Damage{"a fat binary's header is malformed"};
  return bytes.slice(
      0, container_header_size + bytes.slice(container_header_size, bytes.number(8, 8)).size());
}

void for_each_fatbin(const Bytes& bytes,
                     const std::function<void(const Bytes&, std::uint64_t)>& visit) {
  for (std::uint64_t at = bytes.skip_zeros(0); at < bytes.size(); at = bytes.skip_zeros(at)) {
    const Bytes container = first_fatbin(bytes.from(at));
    visit(container, at);
    at += container.size();
  }
}

FatbinRead read_fatbin(const Bytes& bytes, Container::Place place, ContainerSet& found) {
  constexpr std::uint64_t largest_to_date = 4U << 20U;
  Container container;
  container.place = place;
  std::vector<FatbinEntry> entries;
  bool dated = false;
  for (Bytes rest = bytes.from(container_header_size); rest.size() > 0;
       rest = rest.from(entries.back().size)) {
    if (entries.size() == max_images)
      throw Damage{"a fat binary has more entries than there are GPUs"};
    const Image& image = entries.emplace_back(read_fatbin_entry(rest)).image;
    container.images.push_back(image);
    dated |= image.kind != Image::Kind::sass || image.toolkit;
  }
  const bool content = !is_empty(entries, found);
  // The driver takes a link's result that fits, even when the link has dropped every kernel.
  if (entries.empty() || (!content && place != Container::Place::link_result)) return {};

  // A cubin is opened only where the headers do not say; a compressed one once for each kind.
  const FatbinEntry& first = entries.front();
  if (!dated && first.compressed_size == 0) date_container(container, first.payload);
  const std::size_t kind = found.add(container);
  if (found.kind(kind).count == 1 && !dated && first.compressed_size != 0 &&
      first.plain_size <= largest_to_date) {
    const std::string cubin = plain_image(first);
    ByteSource source(cubin);
    date_container(found.kind(kind), Bytes(source));
  }
  return {content, kind};
}

void search_fatbins(const Bytes& bytes, ContainerSet& found) {
  std::uint64_t searched = 0;  // For single cubins, which lie between the containers.
  for (std::uint64_t at = 0; (at = bytes.find(fatbin_signature, at)) != Bytes::npos;) {
    // A program that reads fat binaries, such as this one, holds the signature too.
    const Bytes rest = bytes.from(at);
    if (rest.size() < container_header_size + least_entry_header ||
        rest.number(container_header_size + 2, 2) != entry_tag) {
      ++at;
      continue;
    }
    const Bytes container = first_fatbin(rest);
    read_fatbin(container, Container::Place::embedded, found);
    search_cubins(bytes.slice(searched, at - searched), found);
    searched = at += container.size();
  }
  search_cubins(bytes.from(searched), found);
}

}  // namespace gpuprobe::detail
