#pragma once

#include "model/text.hpp"

namespace gpuprobe::detail {

// Each gives exactly `size` bytes, or none.

std::string decompress_lz4_block(string_view input, std::size_t size);
/// Through the system's libzstd, so none where that is not installed.
std::string decompress_zstd(string_view input, std::size_t size);

// Each gives the first `size` bytes from the start of a stream, or as many as it can.

/// libzstd reserves memory for the window, and refuses one above 128 MiB.
std::string start_of_zstd(string_view input, std::size_t size);
/// Through the system's zlib.
std::string start_of_zlib(string_view input, std::size_t size);

}  // namespace gpuprobe::detail
