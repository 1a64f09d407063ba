#pragma once

#include "base/text.hpp"
#include "formats/module.hpp"

namespace gpuprobe::formats {

/// Empty when it is no valid UTF-16.
std::optional<std::string> utf8_from_utf16(const std::u16string& units);

/// A saved file as UTF-8 with '\n', and without byte order marks or a terminal's escape sequences.
/// It is UTF-16 if its byte order mark says so. Empty when it is no text.
std::optional<std::string> plain_text(string_view bytes);

}  // namespace gpuprobe::formats
