// Helpers for text, and for lists of texts.
#pragma once

#include <gpuprobe/machine.hpp>

#include <array>
#include <initializer_list>
#include <type_traits>

namespace gpuprobe::base {

using Strings = std::vector<std::string>;
using std::string_view;

/// An argument of format(). It borrows text, so it must not outlive the call.
class Piece {
 public:
  Piece(const char* text);
  Piece(const std::string& text);
  Piece(string_view text);
  Piece(const Version& version);
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  Piece(Integer number) {
    write(std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>{number});
  }
  [[nodiscard]] string_view view() const;

 private:
  void write(std::int64_t number);
  void write(std::uint64_t number);

  /// Room for a version's three numbers. A string's destructor would add code to every call.
  std::array<char, 40> own_{};
  string_view borrowed_;
};

/// Replaces each "{}" with the next argument.
std::string format(const char* pattern, std::initializer_list<Piece> arguments);

bool starts_with(string_view text, string_view prefix);
bool ends_with(string_view text, string_view suffix);
bool contains(string_view text, string_view part);
bool contains_any(string_view text, std::initializer_list<string_view> parts);
bool is_digit(char c);
bool is_alphanumeric(char c);

string_view trim(string_view text);
/// What follows the first `marker`; empty when there is none.
string_view after(string_view text, string_view marker);
/// What precedes the first of any of the characters in `stops`; all of `text` when there is none.
string_view until(string_view text, string_view stops);
/// The first version in running text: "release 13.0, V13.0.88" gives 13.0.
Version first_version(string_view text);
std::string lower(string_view text);
std::string upper(string_view text);

/// Splits at any of the characters in `separators`, trims, and drops empty parts.
Strings split(string_view text, string_view separators);
std::string join(const Strings& parts, string_view separator);
bool includes(const Strings& list, string_view item);
bool is_one_of(string_view word, std::initializer_list<string_view> words);
void append_all(Strings& list, const Strings& more);
void append_once(Strings& list, string_view item);
/// The words of a command line. Quotes keep spaces within a word.
Strings split_command_line(string_view line);
/// "a", "a and b", or "a, b and 3 more" beyond `most` items.
std::string list_text(const Strings& items, std::size_t most);

/// CMake's constants for true: 1, ON, YES, TRUE and Y.
bool is_true(string_view text);
/// CMake's constants for false: 0, OFF, NO, FALSE and N.
bool is_false(string_view text);

/// A whole, non-negative number; "0x" may lead in base 16. Empty on anything else or on overflow.
Number parse_number(string_view text, int base = 10);
/// A decimal number such as "2.5", times `scale`. Digits beyond the sixth decimal do not count.
Number parse_decimal(string_view text, std::int64_t scale);
/// Bytes, from "16GiB", "24 GB", "1.5g" or a bare number. Empty when it is none of these.
Number parse_size(string_view text);
std::string hex(std::uint64_t value, int width);

/// 16 digits that tell texts apart. They are the same only within one build of GpuProbe.
std::string checksum(string_view text);

/// The length of the valid UTF-8 sequence that `text` starts with, or 0.
std::size_t utf8_length(string_view text);
/// Foreign text made fit for one line of a terminal: control characters and invalid UTF-8 become
/// '?'.
std::string printable(string_view text);
/// "79.6 GiB".
std::string size_text(std::int64_t bytes);
/// "1 GPU", "2 GPUs".
std::string counted(std::int64_t count, string_view noun);

}  // namespace gpuprobe::base
