#include "base/records.hpp"

#include <charconv>

namespace gpuprobe::base {

std::string encode_record(string_view key, string_view value) {
  return format("{} {}\n{}\n", {key, value.size(), value});
}

bool take_record(string_view& input, Record& record) {
  const string_view head = until(input, "\n");
  const Number length = parse_number(trim(after(head, " ")));
  if (!length || static_cast<std::uint64_t>(*length) + head.size() + 2 > input.size()) return false;
  record.key = until(head, " ");
  record.value = input.substr(head.size() + 1, static_cast<std::size_t>(*length));
  input.remove_prefix(head.size() + record.value.size() + 2);
  return true;
}

void Transfer::text(std::string& value) {
  if (!input_) {
    output_ += encode_record("-", value);
    return;
  }
  Record record;
  damaged_ |= !take_record(*input_, record);
  value = std::move(record.value);
}

void Transfer::number(std::int64_t& value) {
  std::string digits = std::to_string(value);
  text(digits);
  damaged_ |=
      std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc();
}

std::size_t Transfer::count(std::size_t size) {
  auto value = static_cast<std::int64_t>(size);
  number(value);
  size = static_cast<std::size_t>(value);
  damaged_ |= input_ && size > input_->size();  // Each item takes a record at least.
  return damaged_ ? 0 : size;
}

void transfer(Transfer& members, Version& version) {
  members(version.major, version.minor, version.patch);
}

}  // namespace gpuprobe::base
