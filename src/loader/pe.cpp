// Microsoft's PE and COFF formats.
#include "loader/pe.hpp"

namespace gpuprobe::loader {
namespace {

constexpr std::uint64_t coff_section_size = 40;

struct CoffHeader {
  bool image = false;
  std::uint64_t machine = 0;
  // The offsets of the optional header, the sections and their names.
  std::uint64_t optional = 0;
  std::uint64_t table = 0;
  std::uint64_t strings = 0;
  std::uint64_t count = 0;
};

bool is_coff_machine(std::uint64_t machine) {
  return machine == 0x8664 || machine == 0xaa64 || machine == 0x14c;
}

// What /bigobj writes. An import library's members start alike, with version 0.
bool is_big_object(const Bytes& file) {
  return file.number(0, 4) == 0xffff0000 && file.number(4, 2) == 2 &&
         is_coff_machine(file.number(6, 2));
}

CoffHeader read_coff_header(const Bytes& file) {
  if (is_big_object(file))
    return {false,
            file.number(6, 2),
            0,
            56,
            file.number(48, 4) + 20 * file.number(52, 4),
            file.number(44, 4)};
  const bool image = file.starts_with("MZ");
  const std::uint64_t at = image ? file.number(0x3c, 4) + 4 : 0;
  if (image && file.number(at - 4, 4) != 0x4550) throw Damage{"its PE signature is missing"};
  return {image,
          file.number(at, 2),
          at + 20,
          at + 20 + file.number(at + 16, 2),
          file.number(at + 8, 4) + 18 * file.number(at + 12, 4),
          file.number(at + 2, 2)};
}

bool is_pe32_plus(const Bytes& file, const CoffHeader& header) {
  return file.number(header.optional, 2) == 0x20b;
}

Bytes at_address(const Bytes& file, const CoffHeader& header, std::uint64_t address) {
  for (std::uint64_t i = 0; i < header.count; ++i) {
    const Bytes entry = file.slice(header.table + i * coff_section_size, coff_section_size);
    const std::uint64_t offset = address - entry.number(12, 4);
    if (offset < entry.number(16, 4)) return file.from(entry.number(20, 4) + offset);
  }
  throw Damage{"its import table points outside its sections"};
}

}  // namespace

bool is_pe(const Bytes& file) {
  if (file.size() < 64) return false;
  // A text may start with these two letters, but has no NUL in the offset of the PE header.
  if (file.starts_with("MZ")) return file.number(0x3f, 1) == 0;
  return is_big_object(file) || (is_coff_machine(file.number(0, 2)) && file.number(16, 2) == 0 &&
                                 file.number(8, 4) < file.size());
}

Sections pe_sections(const Bytes& file) {
  constexpr std::uint64_t initialised_data = 0x40;
  constexpr std::uint64_t discardable = 0x2000000;
  const CoffHeader header = read_coff_header(file);
  if (header.count > max_sections) throw Damage{"its section table is malformed"};
  Sections sections;
  sections.linked = header.image;
  const std::uint64_t base =
      header.image && is_pe32_plus(file, header) ? file.number(header.optional + 24, 8) : 0;
  for (std::uint64_t i = 0; i < header.count; ++i) {
    const Bytes entry = file.slice(header.table + i * coff_section_size, coff_section_size);
    std::string name = entry.c_string(0, 8);
    std::uint64_t size = entry.number(16, 4);
    const std::uint64_t offset = entry.number(20, 4);
    const std::uint64_t flags = entry.number(36, 4);
    if (const std::uint64_t used = entry.number(8, 4); header.image && used && used < size)
      size = used;
    if (size == 0 || offset == 0) continue;
    if (const Number at = parse_number(after(name, "/")))
      name = file.c_string(header.strings + static_cast<std::uint64_t>(*at), 80);
    sections.list.push_back({name, file.slice(offset, size),
                             (flags & (initialised_data | discardable)) == initialised_data,
                             base + entry.number(12, 4)});
  }
  return sections;
}

const char* pe_processor(const Bytes& file) {
  const std::uint64_t machine = read_coff_header(file).machine;
  return machine == 0x8664 ? "x86_64" : machine == 0xaa64 ? "aarch64" : "";
}

Linkage pe_linkage(const Bytes& file) {
  const CoffHeader header = read_coff_header(file);
  Linkage linkage;
  linkage.machine = header.machine;
  linkage.for_windows = true;
  if (!header.image) return linkage;
  const std::uint64_t imports =
      file.number(header.optional + (is_pe32_plus(file, header) ? 120 : 104), 4);
  if (imports == 0) return linkage;
  const Bytes table = at_address(file, header, imports);
  for (std::uint64_t at = 12; table.number(at, 4) != 0; at += 20) {
    linkage.needed.push_back(at_address(file, header, table.number(at, 4)).c_string(0, 260));
  }
  return linkage;
}

}  // namespace gpuprobe::loader
