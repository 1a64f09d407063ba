// The System V ABI's object format, little-endian, in 32 and 64 bits.
#pragma once

#include "loader/section.hpp"

namespace gpuprobe::loader {

inline constexpr std::uint64_t elf_machine_cuda = 190;
inline constexpr std::uint64_t elf_machine_amdgpu = 224;

namespace elf_section_type {
enum : std::uint64_t {
  unused = 0,
  symbols = 2,
  strings = 3,
  note = 7,
  no_bits = 8,
  relocations = 9,
};
}

bool is_elf(const Bytes& file);
std::uint64_t elf_machine(const Bytes& file);
/// "x86_64", "aarch64" or "ppc64le", the processors beside which GPUs compute. Else nothing.
const char* elf_processor(const Bytes& file);

/// The bytes of an address: 4 or 8. Most fields are that wide, so their offsets follow from it.
std::size_t elf_word(const Bytes& file);
/// Whether it is an executable or a shared library, and no object.
bool is_linked_elf(const Bytes& file);
/// Where a cubin ends, by its own tables.
std::uint64_t elf_size(const Bytes& file);

struct ElfSection {
  std::uint64_t name, type, flags, address, offset, size, link, info;
};

class ElfSectionTable {
 public:
  /// Throws Damage for a table that is malformed, or was overwritten with zeros.
  explicit ElfSectionTable(const Bytes& file);

  /// 0 for a file that was stripped of its table.
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// Every section that has a size but no bytes in the file gets the type `no_bits`.
  [[nodiscard]] ElfSection at(std::uint64_t index) const;
  /// Valid as long as a Bytes::view().
  [[nodiscard]] string_view name(const ElfSection& section) const;
  [[nodiscard]] Bytes content(const ElfSection& section) const;

 private:
  Bytes file_;
  Bytes table_;
  Bytes names_;
  std::size_t word_;
  bool is_cubin_;
  std::uint64_t count_ = 0;
};

/// Those with data. A file without a section table is one section of data.
Sections elf_sections(const Bytes& file);

/// What the loader reads. It goes through the segments, because a stripped file may have no
/// sections.
class ElfDynamic {
 public:
  explicit ElfDynamic(const Bytes& file);

  [[nodiscard]] std::vector<std::uint64_t> values(std::uint64_t tag) const;
  /// The rest of the segment from the address that `tag` has. Empty without that tag.
  [[nodiscard]] Bytes table(std::uint64_t tag) const;
  [[nodiscard]] const Bytes& strings() const { return strings_; }

 private:
  Bytes file_;
  Bytes strings_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> entries_;
};

Linkage elf_linkage(const Bytes& file);

}  // namespace gpuprobe::loader
