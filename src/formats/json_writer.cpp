#include "formats/json_writer.hpp"

namespace gpuprobe::formats {
namespace {

std::string json_string(string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const auto lead = static_cast<unsigned char>(text[0]);
    if (length == 0) {
      out += "\\ufffd";
    } else if (lead < 0x20 || lead == 0x7f) {
      out += format("\\u{}", {hex(lead, 4)});
    } else {
      if (lead == '"' || lead == '\\') out += '\\';
      out += text.substr(0, length);
    }
    text.remove_prefix(length ? length : 1);
  }
  return out + '"';
}

bool just_opened(const std::string& out) { return out.back() == '{' || out.back() == '['; }

}  // namespace

void JsonWriter::item(string_view key, string_view source) {
  out_ += just_opened(out_) ? "\n" : ",\n";
  out_.append(2 * closers_.size(), ' ');
  if (closers_.back() == '}') out_ += json_string(key) + ": ";
  out_ += source;
}

void JsonWriter::begin_object(string_view key) {
  item(key, "{");
  closers_ += '}';
}

void JsonWriter::begin_array(string_view key) {
  item(key, "[");
  closers_ += ']';
}

void JsonWriter::end() {
  if (!just_opened(out_)) out_.append("\n").append(2 * (closers_.size() - 1), ' ');
  out_ += closers_.back();
  closers_.pop_back();
}

void JsonWriter::text(string_view key, string_view value) {
  item(key, value.empty() ? "null" : json_string(value));
}

void JsonWriter::number(string_view key, const Number& value) {
  item(key, value ? std::to_string(*value) : "null");
}

void JsonWriter::flag(string_view key, std::optional<bool> value) {
  item(key, !value ? "null" : *value ? "true" : "false");
}

void JsonWriter::texts(string_view key, const Strings& values) {
  Strings sources;
  for (const std::string& value : values) sources.push_back(json_string(value));
  item(key, format("[{}]", {join(sources, ", ")}));
}

std::string JsonWriter::take_written() {
  // The last character says whether a comma comes next.
  std::string written = out_.substr(0, out_.size() - 1);
  out_.erase(0, written.size());
  return written;
}

std::string JsonWriter::finish() {
  while (!closers_.empty()) end();
  return std::move(out_ += '\n');
}

}  // namespace gpuprobe::formats
