#include "loader/elf.hpp"

#include <algorithm>

namespace gpuprobe::loader {
namespace {

// What the file's header says of its two tables.
struct ElfTables {
  std::uint64_t segments_offset, segments_count, segment_size;
  std::uint64_t sections_offset, sections_count, section_size;
  std::uint64_t names_index;
};

ElfTables elf_tables(const Bytes& file) {
  const std::size_t word = elf_word(file);
  return {file.number(24 + word, word),     file.number(32 + 3 * word, 2), 8 + 6 * word,
          file.number(24 + 2 * word, word), file.number(36 + 3 * word, 2), 16 + 6 * word,
          file.number(38 + 3 * word, 2)};
}

std::uint64_t elf_type(const Bytes& file) { return file.number(16, 2); }

bool is_big_endian(const Bytes& file) { return file.number(5, 1) == 2; }

// Before its link, a cubin has types of its own for memory without initial values.
bool is_uninitialised_in_cubin(std::uint64_t type) {
  enum : std::uint64_t {
    global = 0x70000007,
    local = 0x70000009,
    shared = 0x7000000a,
    reserved_shared = 0x70000015,
  };
  return type == global || type == local || type == shared || type == reserved_shared;
}

namespace segment_type {
enum : std::uint64_t { loaded = 1, dynamic = 2, interpreter = 3 };
}
namespace dynamic_tag {
enum : std::uint64_t {
  end = 0,
  needed = 1,
  strings = 5,
  soname = 14,
  rpath = 15,
  runpath = 29,
  flags = 0x6ffffffb
};
}

// The first segment of a type. Of the loaded ones, the rest of that which holds `address`.
Bytes find_segment(const Bytes& file, std::uint64_t type, std::uint64_t address = 0) {
  const std::size_t word = elf_word(file);
  const ElfTables tables = elf_tables(file);
  for (std::uint64_t i = 0; i < tables.segments_count && !is_big_endian(file); ++i) {
    const Bytes header =
        file.slice(tables.segments_offset + i * tables.segment_size, tables.segment_size);
    const std::uint64_t skip =
        type == segment_type::loaded ? address - header.number(2 * word, word) : 0;
    const std::uint64_t size = header.number(4 * word, word);
    if (header.number(0, 4) == type && skip < size)
      return file.slice(header.number(word, word), size).from(skip);
  }
  return file.slice(0, 0);
}

}  // namespace

bool is_elf(const Bytes& file) { return file.starts_with("\177ELF"); }

std::uint64_t elf_machine(const Bytes& file) { return file.number(18, 2); }

std::size_t elf_word(const Bytes& file) { return file.number(4, 1) == 1 ? 4 : 8; }

bool is_linked_elf(const Bytes& file) {
  constexpr std::uint64_t relocatable = 1;
  return elf_type(file) != relocatable;
}

std::uint64_t elf_size(const Bytes& file) {
  const ElfTables tables = elf_tables(file);
  const std::uint64_t segments_end =
      tables.segments_offset + tables.segments_count * tables.segment_size;
  const std::uint64_t sections_end =
      tables.sections_offset + tables.sections_count * tables.section_size;
  std::uint64_t size = std::max(segments_end, sections_end);
  // nvcc puts the tables last. Some of the cubins in CUPTI have them right behind the header.
  const std::uint64_t header_size = 40 + 3 * elf_word(file);
  if (tables.sections_offset != header_size || tables.sections_count == 0) return size;
  const ElfSectionTable sections(file);
  for (std::uint64_t i = 0; i < sections.count(); ++i) {
    const ElfSection section = sections.at(i);
    if (section.type != elf_section_type::no_bits)
      size = std::max(size, section.offset + section.size);
  }
  return size;
}

ElfSectionTable::ElfSectionTable(const Bytes& file)
    : file_(file),
      table_(file.slice(0, 0)),
      names_(table_),
      word_(elf_word(file)),
      is_cubin_(elf_machine(file) == elf_machine_cuda) {
  if (elf_type(file) == 0) throw Damage{"its header was overwritten with zeros"};
  const ElfTables tables = elf_tables(file);
  if (tables.sections_offset == 0 || is_big_endian(file)) return;
  table_ = file.from(tables.sections_offset);
  count_ = 1;
  const ElfSection first = at(0);  // It holds what outgrew 16 bits.
  count_ = tables.sections_count == 0 ? first.size : tables.sections_count;
  if (count_ > max_sections) throw Damage{"its section table is malformed"};
  const ElfSection names = at(tables.names_index == 0xffff ? first.link : tables.names_index);
  const ElfSection last = at(count_ - 1);
  if (names.type != elf_section_type::strings || (last.name | last.type | last.size) == 0)
    throw Damage{"its section table is malformed, or its end was overwritten with zeros"};
  names_ = content(names);
}

ElfSection ElfSectionTable::at(std::uint64_t index) const {
  if (index >= count_) throw Damage{"its section table is malformed"};
  const std::uint64_t size = 16 + 6 * word_;
  const Bytes header = table_.slice(index * size, size);
  const std::uint64_t type = header.number(4, 4);
  return {header.number(0, 4),
          is_cubin_ && is_uninitialised_in_cubin(type) ? elf_section_type::no_bits : type,
          header.number(8, word_),
          header.number(8 + word_, word_),
          header.number(8 + 2 * word_, word_),
          header.number(8 + 3 * word_, word_),
          header.number(8 + 4 * word_, 4),
          header.number(12 + 4 * word_, 4)};
}

string_view ElfSectionTable::name(const ElfSection& section) const {
  return names_.view_to_nul(section.name);
}

Bytes ElfSectionTable::content(const ElfSection& section) const {
  return file_.slice(section.offset, section.size);
}

const char* elf_processor(const Bytes& file) {
  switch (elf_machine(file)) {
    case 21: return "ppc64le";
    case 62: return "x86_64";
    case 183: return "aarch64";
    default: return "";
  }
}

Sections elf_sections(const Bytes& file) {
  constexpr std::uint64_t allocated = 2;
  constexpr std::uint64_t executable = 4;
  constexpr std::size_t longest_name = 80;
  const ElfSectionTable table(file);
  if (table.count() == 0) return {true, {{"", file, true}}};

  std::vector<ElfSection> headers;  // All at once, so that the file is read in order.
  for (std::uint64_t i = 0; i < table.count(); ++i) headers.push_back(table.at(i));
  Sections sections;
  sections.linked = is_linked_elf(file);
  for (const ElfSection& header : headers) {
    if (header.type == elf_section_type::unused || header.type == elf_section_type::no_bits ||
        header.size == 0 || header.flags & executable)
      continue;
    sections.list.push_back({std::string(table.name(header).substr(0, longest_name)),
                             table.content(header), (header.flags & allocated) != 0,
                             header.address});
  }
  return sections;
}

ElfDynamic::ElfDynamic(const Bytes& file) : file_(file), strings_(file.slice(0, 0)) {
  constexpr std::size_t most_entries = 65536;
  const std::size_t word = elf_word(file);
  const Bytes segment = find_segment(file, segment_type::dynamic);
  for (std::uint64_t at = 0; at < segment.size(); at += 2 * word) {
    const std::uint64_t tag = segment.number(at, word);
    if (tag == dynamic_tag::end) break;
    if (entries_.size() == most_entries) throw Damage{"its table for the loader has no end"};
    entries_.emplace_back(tag, segment.number(at + word, word));
  }
  strings_ = table(dynamic_tag::strings);
  // patchelf moves both to the file's end, behind the section table.
  if (segment.size() > 0 &&
      (entries_.empty() || (strings_.size() > 64 && strings_.slice(0, 64).ends_in_zeros() &&
                            !values(dynamic_tag::needed).empty())))
    throw Damage{"its table for the loader was overwritten with zeros"};
}

std::vector<std::uint64_t> ElfDynamic::values(std::uint64_t tag) const {
  std::vector<std::uint64_t> found;
  for (const auto& [own_tag, value] : entries_) {
    if (own_tag == tag) found.push_back(value);
  }
  return found;
}

Bytes ElfDynamic::table(std::uint64_t tag) const {
  const std::vector<std::uint64_t> addresses = values(tag);
  return addresses.empty() ? file_.slice(0, 0)
                           : find_segment(file_, segment_type::loaded, addresses[0]);
}

Linkage elf_linkage(const Bytes& file) {
  constexpr std::uint64_t no_default_libraries = 0x800;
  constexpr std::size_t longest_name = 4096;
  constexpr std::size_t longest_list = 65536;
  const ElfDynamic dynamic(file);
  const Bytes& strings = dynamic.strings();
  Linkage linkage;
  linkage.machine = elf_machine(file) * 16 + elf_word(file);
  linkage.interpreter = find_segment(file, segment_type::interpreter).c_string(0, longest_name);
  for (const std::uint64_t at : dynamic.values(dynamic_tag::needed))
    linkage.needed.push_back(strings.c_string(at, longest_name));
  for (const std::uint64_t at : dynamic.values(dynamic_tag::soname))
    linkage.soname = strings.c_string(at, longest_name);
  for (const std::uint64_t at : dynamic.values(dynamic_tag::rpath))
    linkage.rpath = strings.c_string(at, longest_list);
  for (const std::uint64_t at : dynamic.values(dynamic_tag::runpath))
    linkage.runpath = strings.c_string(at, longest_list);
  for (const std::uint64_t flags : dynamic.values(dynamic_tag::flags))
    linkage.skips_system_folders = (flags & no_default_libraries) != 0;
  return linkage;
}

}  // namespace gpuprobe::loader
