#include "base/text.hpp"

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstring>

namespace gpuprobe::base {

Piece::Piece(const char* text) : borrowed_(text) {}
Piece::Piece(const std::string& text) : borrowed_(text) {}
Piece::Piece(string_view text) : borrowed_(text) {}
Piece::Piece(const Version& version) { version.str().copy(own_.data(), own_.size() - 1); }

void Piece::write(std::int64_t number) { std::to_chars(&own_.front(), &own_.back(), number); }
void Piece::write(std::uint64_t number) { std::to_chars(&own_.front(), &own_.back(), number); }

string_view Piece::view() const { return own_.front() == '\0' ? borrowed_ : own_.data(); }

std::string format(const char* pattern, std::initializer_list<Piece> arguments) {
  std::string out;
  for (const Piece& argument : arguments) {
    const char* slot = std::strstr(pattern, "{}");
    if (!slot) break;
    out.append(pattern, static_cast<std::size_t>(slot - pattern));
    out += argument.view();
    pattern = slot + 2;
  }
  out += pattern;
  return out;
}

bool starts_with(string_view text, string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

bool ends_with(string_view text, string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

bool contains(string_view text, string_view part) { return text.find(part) != string_view::npos; }

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_alphanumeric(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

string_view trim(string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

string_view after(string_view text, string_view marker) {
  const std::size_t at = text.find(marker);
  return at == string_view::npos ? string_view() : text.substr(at + marker.size());
}

string_view until(string_view text, string_view stops) {
  // The member function would call memchr for every character.
  const auto stop = std::find_first_of(text.begin(), text.end(), stops.begin(), stops.end());
  return text.substr(0, static_cast<std::size_t>(stop - text.begin()));
}

Version first_version(string_view text) {
  while (!text.empty() && !is_digit(text[0])) text.remove_prefix(1);
  std::size_t end = 0;
  for (int dots = 0; end < text.size(); ++end) {
    const bool dot = text[end] == '.' && end + 1 < text.size() && is_digit(text[end + 1]);
    if (dot ? ++dots > 2 : !is_digit(text[end])) break;
  }
  return Version::parse(text.substr(0, end));
}

namespace {
std::string shift_case(string_view text, char from, char to) {
  std::string out(text);
  for (char& c : out) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return out;
}
}  // namespace

std::string lower(string_view text) { return shift_case(text, 'A', 'a'); }
std::string upper(string_view text) { return shift_case(text, 'a', 'A'); }

Strings split(string_view text, string_view separators) {
  Strings parts;
  while (!text.empty()) {
    const string_view part = until(text, separators);
    if (!trim(part).empty()) parts.emplace_back(trim(part));
    text.remove_prefix(part.size() == text.size() ? part.size() : part.size() + 1);
  }
  return parts;
}

std::string join(const Strings& parts, string_view separator) {
  std::string out;
  for (const std::string& part : parts) {
    if (&part != parts.data()) out += separator;
    out += part;
  }
  return out;
}

bool includes(const Strings& list, string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

bool contains_any(string_view text, std::initializer_list<string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [text](string_view part) { return contains(text, part); });
}

bool is_one_of(string_view word, std::initializer_list<string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

void append_all(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void append_once(Strings& list, string_view item) {
  if (!includes(list, item)) list.emplace_back(item);
}

Strings split_command_line(string_view line) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (!quote && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    // Any other backslash stays, because Windows has them in its paths.
    if (c == '\\' && is_one_of(line.substr(i + 1, 1), {"\"", " "})) {
      words.back() += line[++i];
    } else if (c == quote) {
      quote = 0;
    } else if (!quote && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string list_text(const Strings& items, std::size_t most) {
  if (items.size() < 2) return join(items, "");
  const std::size_t leading = std::min(items.size() - 1, most);
  const Strings first(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(leading));
  const std::size_t rest = items.size() - leading;
  return format("{} and {}",
                {join(first, ", "), rest == 1 ? items.back() : format("{} more", {rest})});
}

bool is_true(string_view text) { return is_one_of(lower(text), {"1", "on", "yes", "true", "y"}); }

bool is_false(string_view text) { return is_one_of(lower(text), {"0", "off", "no", "false", "n"}); }

Number parse_number(string_view text, int base) {
  if (base == 16 && starts_with(text, "0x")) text.remove_prefix(2);
  if (text.empty()) return {};
  std::int64_t value = 0;
  for (const char c : text) {
    const int digit = is_digit(c) ? c - '0' : is_alphanumeric(c) ? (c | 0x20) - 'a' + 10 : base;
    if (digit >= base || value > (INT64_MAX - digit) / base) return {};
    value = value * base + digit;
  }
  return value;
}

Number parse_decimal(string_view text, std::int64_t scale) {
  const bool bare_fraction = text.size() > 1 && text[0] == '.';
  const Number whole = bare_fraction ? 0 : parse_number(until(text, "."));
  const std::string decimals = format("{}000000", {after(text, ".")});
  if (!whole || *whole >= INT64_MAX / scale ||
      decimals.find_first_not_of("0123456789") != std::string::npos)
    return {};
  return *whole * scale + parse_number(decimals.substr(0, 6)).value_or(0) * scale / 1000000;
}

Number parse_size(string_view text) {
  const std::string lowered = lower(trim(text));
  const string_view digits =
      string_view(lowered).substr(0, lowered.find_first_not_of("0123456789."));
  string_view unit = trim(string_view(lowered).substr(digits.size()));
  std::int64_t scale = 1;
  if (!unit.empty() && unit != "b") {
    const std::size_t power = string_view("kmgt").find(unit[0]);
    unit.remove_prefix(1);
    if (power == string_view::npos || !(unit.empty() || unit == "b" || unit == "ib" || unit == "i"))
      return {};
    for (std::size_t i = 0; i <= power; ++i) scale *= unit == "b" ? 1000 : 1024;
  }
  return parse_decimal(digits, scale);
}

std::string hex(std::uint64_t value, int width) {
  char digits[24];
  std::snprintf(digits, sizeof digits, "%0*" PRIx64, width, value);
  return digits;
}

std::string checksum(string_view text) { return hex(std::hash<string_view>()(text), 16); }

std::size_t utf8_length(string_view text) {
  if (text.empty()) return 0;
  const unsigned lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  unsigned point = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const unsigned next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0U) != 0x80) return 0;
    point = point << 6U | (next & 0x3fU);
  }
  const bool overlong = point < (length == 3 ? 0x800U : length == 4 ? 0x10000U : 0x80U);
  const bool surrogate = point >= 0xd800 && point < 0xe000;
  return overlong || surrogate || point > 0x10ffff ? 0 : length;
}

std::string printable(string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const unsigned lead = static_cast<unsigned char>(text[0]);
    const bool c1_control =
        length == 2 && lead == 0xc2 && static_cast<unsigned char>(text[1]) < 0xa0;
    if (length == 0 || lead < 0x20 || lead == 0x7f || c1_control) {
      out += '?';
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(length ? length : 1);
  }
  return out;
}

std::string counted(std::int64_t count, string_view noun) {
  return format(count == 1 ? "{} {}" : "{} {}s", {count, noun});
}

std::string size_text(std::int64_t bytes) {
  constexpr std::int64_t mib = std::int64_t{1} << 20;
  if (bytes < mib) return format("{} bytes", {bytes});
  if (bytes < 1024 * mib) return format("{} MiB", {bytes / mib});
  const std::int64_t tenths = (bytes / mib * 10 + 512) / 1024;
  return format("{}.{} GiB", {tenths / 10, tenths % 10});
}

}  // namespace gpuprobe::base
