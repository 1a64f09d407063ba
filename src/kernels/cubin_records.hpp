// The records in a cubin's .nv.info sections. docs/formats.md describes them.
#pragma once

#include "kernels/module.hpp"
#include "loader/elf.hpp"

namespace gpuprobe::kernels {

namespace nv_info {
enum : std::uint64_t {
  most_threads = 0x05,
  parameters = 0x0a,
  externs = 0x0f,
  required_threads = 0x10,
  least_stack = 0x12,
  exits = 0x1c,
  most_stack = 0x23,
  registers = 0x2f,
  workaround = 0x35,
  workarounds = 0x36,
  toolkit = 0x37,
  system_calls = 0x46,
  barriers = 0x4c,
  annotations = 0x55,
};
}

/// Calls `visit` with each record's attribute and its value, which is a payload or else two bytes.
template <class Visit>
void for_each_record(const Bytes& records, Visit visit) {
  constexpr std::uint64_t with_payload = 4;
  for (std::uint64_t at = 0; at < records.size();) {
    const std::uint64_t header = records.number(at, 4);
    const std::uint64_t size = (header & 0xffU) == with_payload ? header >> 16U : 0;
    visit(header >> 8U & 0xffU, size > 0 ? records.slice(at + 4, size) : records.slice(at + 2, 2));
    at += 4 + size;
  }
}

inline string_view section_bytes(const ElfSectionTable& sections, const ElfSection& section) {
  return section.type == elf_section_type::no_bits
             ? ""
             : sections.content(section).view(0, section.size);
}

}  // namespace gpuprobe::kernels
