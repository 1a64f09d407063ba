// What the readers of executable formats have in common.
#pragma once

#include "loader/bytes.hpp"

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

/// What a file asks of the loader.
struct Linkage {
  std::uint64_t machine = 0;  ///< A library must be for the same one.
  bool for_windows = false;
  Strings needed;
  std::string soname;
  std::string interpreter;  ///< The loader that a program asks for.
  std::string rpath;
  std::optional<std::string> runpath;  ///< Even an empty one makes the loader ignore `rpath`.
  bool skips_system_folders = false;
};

}  // namespace gpuprobe::loader
