// What the readers of executable formats have in common.
#pragma once

#include "loader/bytes.hpp"
#include "loader/linkage.hpp"

namespace gpuprobe::loader {

inline constexpr std::uint64_t max_sections = 1U << 19U;

struct Section {
  std::string name;
  Bytes bytes;
  bool data = false;          ///< It is loaded, and holds no CPU code.
  std::uint64_t address = 0;  ///< As the file's own pointers give it.
};

/// A linked PE file keeps eight characters of a section's name.
inline bool is_section(const Section& section, string_view name) {
  return section.name == name || section.name == name.substr(0, 8);
}

struct Sections {
  bool linked = false;  ///< An executable or shared library, and no object.
  std::vector<Section> list;
};

/// Null when there is none.
inline const Section* find_section(const Sections& sections, string_view name) {
  for (const Section& section : sections.list) {
    if (is_section(section, name)) return &section;
  }
  return nullptr;
}

}  // namespace gpuprobe::loader
