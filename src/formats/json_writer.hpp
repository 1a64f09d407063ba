#pragma once

#include "base/text.hpp"
#include "formats/module.hpp"

namespace gpuprobe::formats {

/// Writes an indented JSON object. A key is given inside objects, and left empty inside arrays.
/// Unknown values become null, and bytes that are not UTF-8 become U+FFFD.
class JsonWriter {
 public:
  void begin_object(string_view key = {});
  void begin_array(string_view key);
  void end();

  void text(string_view key, string_view value);
  void number(string_view key, const Number& value);
  void flag(string_view key, std::optional<bool> value);
  void texts(string_view key, const Strings& values);

  /// Hands out most of what has been written, so that a large document need not be kept.
  std::string take_written();
  /// Closes whatever is open, and returns the document with a final newline.
  std::string finish();

 private:
  void item(string_view key, string_view source);

  std::string out_ = "{";
  std::string closers_ = "}";
};

}  // namespace gpuprobe::formats
