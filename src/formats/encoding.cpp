#include "formats/encoding.hpp"

#include <filesystem>
#include <stdexcept>

namespace gpuprobe::formats {
namespace {

std::string without_decoration(string_view text) {
  if (!contains(text, "\r") && !contains(text, "\xef") && !contains(text, "\x1b"))
    return std::string(text);
  std::string out;
  out.reserve(text.size());
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    const auto left = end - at;
    if (*at == '\r') {
      if (left == 1 || (at[1] != '\n' && at[1] != '\r')) out += '\n';
    } else if (*at == '\xef' && left >= 3 && at[1] == '\xbb' && at[2] == '\xbf') {
      at += 2;  // Joining files leaves marks in the middle too.
    } else if (*at == '\x1b' && left >= 3 && at[1] == '[') {
      for (at += 2; at + 1 < end && *at >= ' ' && *at < '@';) ++at;
    } else {
      out += *at;
    }
  }
  return out;
}

}  // namespace

std::optional<std::string> utf8_from_utf16(const std::u16string& units) {
  try {
    const auto text = std::filesystem::path(units)
                          .u8string();  // The standard's only converter that is not deprecated.
    return std::string(text.begin(), text.end());
  } catch (const std::runtime_error&) {
    return {};
  }
}

std::optional<std::string> plain_text(string_view bytes) {
  const bool little_endian = starts_with(bytes, "\xff\xfe");
  std::optional<std::string> converted;
  if (little_endian || starts_with(bytes, "\xfe\xff")) {
    std::u16string units;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
      const auto byte = [&](bool second) {
        return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]);
      };
      units += static_cast<char16_t>(byte(little_endian) * 256 + byte(!little_endian));
    }
    converted = utf8_from_utf16(units);
    if (!converted || bytes.size() % 2 != 0) return {};
    bytes = *converted;
  }
  return contains(bytes, {"\0", 1}) ? std::nullopt : std::optional(without_decoration(bytes));
}

}  // namespace gpuprobe::formats
