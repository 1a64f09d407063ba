// Which code of a fat binary the driver takes.
#pragma once

#include "binary/device_code.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::binary {

/// One image of a container that `toolkit` made. Only machine code, PTX and Tile IR can run.
Coverage cover_object(const Image& image, const Version& toolkit, const Target& target);
/// Which image the driver takes: the nearest machine code, else the newest PTX or Tile IR.
std::optional<std::size_t> taken_image(const Container& container, const Target& target);

/// The images of a container come from one toolkit, so what one shows of it holds for all.
Version container_toolkit(const Container& container);

}  // namespace gpuprobe::binary
