#pragma once

#include "loader/bytes.hpp"
#include "loader/loading.hpp"

namespace gpuprobe::loader {

/// The dynamic symbols of an executable or shared library, with GNU's versions. Throws Damage.
Symbols elf_symbols(const Bytes& file);

}  // namespace gpuprobe::loader
