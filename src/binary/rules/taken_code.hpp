// Which code of a fat binary the driver takes.
#pragma once

#include "binary/device_code.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::binary {

/// One code object of a fat binary that `toolkit` made. Only machine code, PTX and Tile IR can run.
Coverage cover_object(const CodeObject& object, const Version& toolkit, const Host& host);
/// Which code object the driver takes: the nearest machine code, else the newest PTX or Tile IR.
std::optional<std::size_t> taken_object(const FatBinary& fat_binary, const Host& host);

/// The code objects of a fat binary come from one toolkit, so what one shows of it holds for all.
Version toolkit_of(const FatBinary& fat_binary);

}  // namespace gpuprobe::binary
