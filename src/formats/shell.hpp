#pragma once

#include "base/text.hpp"
#include "formats/module.hpp"

namespace gpuprobe::formats {

/// `text` as one word of a command that a user may paste into a shell.
inline std::string shell_word(string_view text) {
  constexpr const char* harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789,-_./:";
  if (!text.empty() && text.find_first_not_of(harmless) == string_view::npos)
    return std::string(text);
  std::string quoted = "'";
  for (const char c : printable(text))
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace gpuprobe::formats
