#pragma once

#include "loader/section.hpp"

namespace gpuprobe::loader {

/// Whether this is a Windows executable, DLL or object.
bool is_pe(const Bytes& file);
Sections pe_sections(const Bytes& file);
/// As elf_processor().
const char* pe_processor(const Bytes& file);
Linkage pe_linkage(const Bytes& file);

}  // namespace gpuprobe::loader
