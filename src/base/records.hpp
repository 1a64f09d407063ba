// GpuProbe's one private format: keys with values, as "key length\nvalue\n". Any bytes pass
// unchanged. It carries a driver's answers out of its process, CMake's variables into the probe,
// and facts from one run of the probe to the next.
#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

struct Record {
  std::string key;
  std::string value;
};

std::string encode_record(string_view key, string_view value);
/// Takes the first record off `input`. False, with `input` untouched, when there is no whole one.
bool take_record(string_view& input, Record& record);

/// Writes values as records, or reads them back in the same order. A type takes part through one
/// function for both directions, in its own namespace: `void transfer(Transfer& members, Gfx&
/// gfx)`.
class Transfer {
 public:
  /// Writes.
  Transfer() = default;
  /// Reads.
  explicit Transfer(string_view input) : input_(input) {}

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(*this, values), ...);
  }

  void text(std::string& value);
  void number(std::int64_t& value);
  /// The length of a list.
  std::size_t count(std::size_t size);

  [[nodiscard]] const std::string& output() const { return output_; }
  /// Whether every record was there and none is left.
  [[nodiscard]] bool read_whole() const { return !damaged_ && input_ && input_->empty(); }

 private:
  std::optional<string_view> input_;
  std::string output_;
  bool damaged_ = false;
};

inline void transfer(Transfer& members, std::string& value) { members.text(value); }

template <class Value, class = std::enable_if_t<std::is_integral_v<Value> || std::is_enum_v<Value>>>
void transfer(Transfer& members, Value& value) {
  auto number =
      static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse): it is cast back.
  members.number(number);
  value = static_cast<Value>(number);
}

template <class Value>
void transfer(Transfer& members, std::vector<Value>& list) {
  list.resize(members.count(list.size()));
  for (Value& item : list) members(item);
}

template <class Value>
void transfer(Transfer& members, std::optional<Value>& value) {
  if (members.count(value ? 1 : 0) == 0) return;
  if (!value) value.emplace();
  members(*value);
}

template <class Value>
std::string encode(Value value) {
  Transfer members;
  members(value);
  return members.output();
}

/// Empty when `text` is not what encode() wrote for this type.
template <class Value>
std::optional<Value> decode(string_view text) {
  Transfer members(text);
  std::optional<Value> value(std::in_place);
  members(*value);
  if (!members.read_whole()) value.reset();
  return value;
}

void transfer(Transfer& members, Version& version);

}  // namespace gpuprobe::base
