// The System V ABI's object format, little-endian, in 32 and 64 bits.
#include "binary/elf.hpp"

namespace gpuprobe::detail {
namespace {

// Most fields are as wide as an address, so their offsets follow from that.
std::size_t elf_word(const Bytes& file) { return file.number(4, 1) == 1 ? 4 : 8; }

struct ElfSection {
  std::uint64_t name, type, flags, address, offset, size, link;
};

ElfSection read_elf_section(const Bytes& header, std::size_t word) {
  return {header.number(0, 4),
          header.number(4, 4),
          header.number(8, word),
          header.number(8 + word, word),
          header.number(8 + 2 * word, word),
          header.number(8 + 3 * word, word),
          header.number(8 + 4 * word, 4)};
}

constexpr std::uint64_t loaded_segment = 1;
constexpr std::uint64_t dynamic_segment = 2;

// The first segment of a type. Of the loaded ones, the rest of that which holds `address`.
Bytes find_segment(const Bytes& file, std::uint64_t type, std::uint64_t address) {
  const std::size_t word = elf_word(file);
  const std::uint64_t stride = 8 + 6 * word;
  for (std::uint64_t i = 0, count = file.number(32 + 3 * word, 2); i < count; ++i) {
    const Bytes header = file.slice(file.number(24 + word, word) + i * stride, stride);
    const std::uint64_t skip = type == loaded_segment ? address - header.number(2 * word, word) : 0;
    const std::uint64_t size = header.number(4 * word, word);
    if (header.number(0, 4) == type && skip < size)
      return file.slice(header.number(word, word), size).from(skip);
  }
  return file.slice(0, 0);
}

}  // namespace

bool is_elf(const Bytes& file) { return file.starts_with("\177ELF"); }

std::uint64_t elf_machine(const Bytes& file) { return file.number(18, 2); }

Sections elf_sections(const Bytes& file) {
  constexpr std::uint64_t relocatable = 1;
  constexpr std::uint64_t no_bits = 8;
  constexpr std::uint64_t allocated = 2;
  constexpr std::uint64_t executable = 4;
  const std::size_t word = elf_word(file);
  const std::uint64_t table_offset = file.number(24 + 2 * word, word);
  const bool big_endian = file.number(5, 1) == 2;
  if (table_offset == 0 || big_endian) return {true, {{"", file, true}}};

  const Bytes table = file.from(table_offset);
  const std::uint64_t stride = 16 + 6 * word;
  const ElfSection first = read_elf_section(table, word);  // It holds what outgrew 16 bits.
  std::uint64_t count = file.number(36 + 3 * word, 2);
  std::uint64_t names_index = file.number(38 + 3 * word, 2);
  if (count == 0) count = first.size;
  if (names_index == 0xffff) names_index = first.link;
  if (count > max_sections || names_index >= count) throw Damage{"its section table is malformed"};

  std::vector<ElfSection> headers;
  for (std::uint64_t i = 0; i < count; ++i)
    headers.push_back(read_elf_section(table.slice(i * stride, stride), word));
  const Bytes names = file.slice(headers[names_index].offset, headers[names_index].size);
  Sections sections;
  sections.linked = file.number(16, 2) != relocatable;
  for (const ElfSection& header : headers) {
    if (header.type == 0 || header.type == no_bits || header.size == 0 || header.flags & executable)
      continue;
    sections.list.push_back({names.c_string(header.name, 80),
                             file.slice(header.offset, header.size),
                             (header.flags & allocated) != 0, header.address});
  }
  return sections;
}

// Through the segments, as the loader does: a stripped file may have no sections.
Linkage elf_linkage(const Bytes& file) {
  constexpr std::uint64_t needed = 1;
  constexpr std::uint64_t string_table = 5;
  constexpr std::uint64_t rpath = 15;
  constexpr std::uint64_t runpath = 29;
  const std::size_t word = elf_word(file);
  Linkage linkage;
  linkage.machine = elf_machine(file) * 16 + word;
  const Bytes dynamic = find_segment(file, dynamic_segment, 0);
  Bytes strings = file.slice(0, 0);
  for (std::uint64_t at = 0; at < dynamic.size() && strings.size() == 0; at += 2 * word) {
    if (dynamic.number(at, word) == string_table)
      strings = find_segment(file, loaded_segment, dynamic.number(at + word, word));
  }
  for (std::uint64_t at = 0; at < dynamic.size(); at += 2 * word) {
    const std::uint64_t tag = dynamic.number(at, word);
    if (tag == 0) break;
    const std::uint64_t value = dynamic.number(at + word, word);
    if (tag == needed) linkage.needed.push_back(strings.c_string(value, 4096));
    if (tag == rpath) linkage.rpath = strings.c_string(value, 65536);
    if (tag == runpath) linkage.runpath = strings.c_string(value, 65536);
  }
  return linkage;
}

}  // namespace gpuprobe::detail
