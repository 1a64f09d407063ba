#include "formats/json.hpp"

#include "formats/encoding.hpp"

namespace gpuprobe::formats {
namespace {

const char* past_blanks(const char* at, const char* end) {
  while (at != end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) ++at;
  return at;
}

// The end of the value at `at`, in a text that has been checked. A fleet's bytes pass here thrice.
const char* past_value(const char* at, const char* end) {
  int depth = 0;
  do {
    const char c = *at++;
    if (c == '"') {
      while (*at != '"') at += *at == '\\' ? 2 : 1;
      ++at;
    } else if ((c | 0x20) == '{') {  // Or '['.
      ++depth;
    } else if ((c | 0x20) == '}') {
      --depth;
    } else if (depth == 0) {
      while (at != end && *at > ' ' && *at != ',' && (*at | 0x20) != '}') ++at;
    }
  } while (depth > 0);
  return at;
}

class JsonScanner {
 public:
  explicit JsonScanner(string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  string_view value(int depth) {
    skip_blanks();
    const char* start = at_;
    if (accept('{')) {
      items('}', depth + 1);
    } else if (accept('[')) {
      items(']', depth + 1);
    } else if (accept('"')) {
      string_tail();
    } else if (at_ == end_ || *at_ < 'a' || !(word("null") || word("true") || word("false"))) {
      number();
    }
    return {start, static_cast<std::size_t>(at_ - start)};
  }

 private:
  [[noreturn]] void expected(const char* what) const {
    throw SyntaxError{at_, at_ == end_
                               ? format("the text ends where {} should follow", {what})
                               : format("expected {}, found '{}'", {what, printable({at_, 1})})};
  }

  bool accept(char c) {
    if (at_ == end_ || *at_ != c) return false;
    ++at_;
    return true;
  }

  void skip_blanks() { at_ = past_blanks(at_, end_); }

  bool word(string_view wanted) {
    if (!starts_with({at_, static_cast<std::size_t>(end_ - at_)}, wanted)) return false;
    at_ += wanted.size();
    return true;
  }

  void digits(const char* what) {
    if (at_ == end_ || !is_digit(*at_)) expected(what);
    while (at_ != end_ && is_digit(*at_)) ++at_;
  }

  void number() {
    accept('-');
    if (!accept('0')) digits("a value");
    if (accept('.')) digits("a digit");
    if (!accept('e') && !accept('E')) return;
    if (!accept('+')) accept('-');
    digits("a digit");
  }

  void string_tail() {
    while (!accept('"')) {
      if (at_ == end_ || static_cast<unsigned char>(*at_) < 0x20) expected("a closing quote");
      if (*at_++ != '\\') continue;
      if (accept('u')) {
        for (int i = 0; i < 4; ++i, ++at_) {
          if (at_ == end_ || !parse_number({at_, 1}, 16)) expected("four hexadecimal digits");
        }
      } else if (at_ != end_ && contains("\"\\/bfnrt", {at_, 1})) {
        ++at_;
      } else {
        expected("an escape such as \\n");
      }
    }
  }

  void items(char close, int depth) {
    if (depth > max_json_depth)
      throw SyntaxError{
          at_ - 1, format("it is nested deeper than the limit of {} levels", {max_json_depth})};
    skip_blanks();
    if (accept(close)) return;
    do {
      if (close == '}') {
        skip_blanks();
        if (!accept('"')) expected("a key in quotes");
        string_tail();
        skip_blanks();
        if (!accept(':')) expected("':'");
      }
      value(depth);
      skip_blanks();
    } while (accept(','));
    if (!accept(close)) expected(close == '}' ? "',' or '}'" : "',' or ']'");
  }

  const char* at_;
  const char* end_;
};

unsigned take_escaped_unit(string_view& text) {
  const auto unit = static_cast<unsigned>(parse_number(text.substr(2, 4), 16).value_or(0));
  text.remove_prefix(6);
  return unit;
}

}  // namespace

Json Json::take(string_view& input) {
  const string_view source = JsonScanner(input).value(0);
  input.remove_prefix(static_cast<std::size_t>(source.data() - input.data()) + source.size());
  return Json(source);
}

Json::Type Json::type() const {
  switch (source_[0]) {
    case '{': return Type::object;
    case '[': return Type::array;
    case '"': return Type::string;
    case 'n': return Type::null;
    case 't':
    case 'f': return Type::boolean;
    default: return Type::number;
  }
}

std::string Json::text() const {
  if (type() == Type::number || type() == Type::boolean) return std::string(source_);
  if (type() != Type::string) return {};
  std::string out;
  for (string_view rest = source_.substr(1, source_.size() - 2);;) {
    const string_view plain = rest.substr(0, rest.find('\\'));
    out += plain;
    rest.remove_prefix(plain.size());
    if (rest.empty()) return out;
    if (rest[1] != 'u') {
      out += "\"\\/\b\f\n\r\t"[string_view("\"\\/bfnrt").find(rest[1])];
      rest.remove_prefix(2);
      continue;
    }
    std::u16string units;
    while (starts_with(rest, "\\u")) units += static_cast<char16_t>(take_escaped_unit(rest));
    out += utf8_from_utf16(units).value_or("\xef\xbf\xbd");  // The replacement character.
  }
}

Json Json::operator[](string_view key) const {
  std::int64_t index = 0;
  for (JsonItems items(*this); items.next(); ++index) {
    if (type() == Type::array ? std::to_string(index) == key : lower(items.key.text()) == key)
      return items.value;
  }
  return {};
}

JsonItems::JsonItems(const Json& container) : keyed_(container.type() == Json::Type::object) {
  if (keyed_ || container.type() == Json::Type::array) rest_ = container.source();
}

bool JsonItems::next() {
  // `rest_` starts before the bracket or comma that leads the item, and ends with the last bracket.
  const char* const end = rest_.data() + rest_.size();
  const char* at = rest_.data();
  const auto take_after_mark = [&at, end](Json& item) {
    at = past_blanks(at, end);
    if (end - at < 2 || end - (at = past_blanks(at + 1, end)) < 2) return false;
    const char* start = at;
    at = past_value(at, end);
    item = Json({start, static_cast<std::size_t>(at - start)});
    return true;
  };
  if ((keyed_ && !take_after_mark(key)) || !take_after_mark(value)) return false;
  rest_ = {at, static_cast<std::size_t>(end - at)};
  return true;
}

}  // namespace gpuprobe::formats
