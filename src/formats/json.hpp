// A JSON reader that allocates nothing: a document is checked once, and then walked in place.
// It is our own because a consumer may need no more than a compiler.
#pragma once

#include "base/text.hpp"
#include "formats/module.hpp"

namespace gpuprobe::formats {

inline constexpr int max_json_depth = 64;

/// Something wrong at a place in a text.
struct SyntaxError {
  const char* where;
  std::string cause;
};

/// A view of one value in a text that must outlive it.
class Json {
 public:
  enum class Type { null, boolean, number, string, array, object };

  /// Null.
  Json() = default;
  /// Checks the value that `input` starts with, and takes it off. Throws SyntaxError.
  static Json take(string_view& input);

  [[nodiscard]] Type type() const;
  /// The value as it is written.
  [[nodiscard]] string_view source() const { return source_; }
  /// A string's content; the source of a number or boolean; empty otherwise.
  [[nodiscard]] std::string text() const;
  /// The member of an object or the item of an array ("0"); null when there is none. `key` is in
  /// lower case, and matches a member in any.
  [[nodiscard]] Json operator[](string_view key) const;

 private:
  friend class JsonItems;
  explicit Json(string_view source) : source_(source) {}
  string_view source_ = "null";
};

/// Steps through an array or object. Any other value has no items.
class JsonItems {
 public:
  explicit JsonItems(const Json& container);
  bool next();

  Json key;  ///< Null in an array.
  Json value;

 private:
  string_view rest_;
  bool keyed_;
};

}  // namespace gpuprobe::formats
