#pragma once

#include "binary/bytes.hpp"
#include "model/loading.hpp"

namespace gpuprobe::detail {

/// The dynamic symbols of an executable or shared library, with GNU's versions. Throws Damage.
Symbols elf_symbols(const Bytes& file);

}  // namespace gpuprobe::detail
