#include "packages/rules/versions.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

namespace gpuprobe::packages {
namespace {

using Release = std::vector<std::int64_t>;

struct PackageVersion {
  std::int64_t epoch = 0;
  Release release;
  Number phase;  ///< Of a pre-release: 0 for alpha, 1 for beta, 2 for a candidate.
  std::int64_t number_in_phase = 0;
  Number post;
  Number dev;
  Strings local;
};

Number take_number(string_view& text) {
  const std::size_t length = std::min(text.find_first_not_of("0123456789"), text.size());
  const Number number = parse_number(text.substr(0, length));
  text.remove_prefix(length);
  return number;
}

string_view without_separator(string_view text) {
  return text.substr(text.find_first_of("-_.") == 0 ? 1 : 0);
}

// Takes a part such as ".post1" or "rc" off the text, and gives its number.
Number take_part(string_view& text, std::initializer_list<string_view> spellings) {
  for (const string_view word : spellings) {
    if (!starts_with(without_separator(text), word)) continue;
    text = without_separator(without_separator(text).substr(word.size()));
    return take_number(text).value_or(0);
  }
  return {};
}

// What follows the parts that PEP 440 knows is passed over, as the "w" of conda's 1.1.1w is.
PackageVersion parse_version(string_view written) {
  const std::string lowered = lower(trim(written));
  string_view text = string_view(lowered).substr(starts_with(lowered, "v") ? 1 : 0);
  PackageVersion version;
  version.local = split(after(text, "+"), "-_.");
  if (contains(text, "!")) {
    version.epoch = take_number(text).value_or(0);
    text = after(text, "!");
  }
  const auto is_number_after = [&text](char separator) {
    return text.size() > 1 && text[0] == separator && is_digit(text[1]);
  };
  while (const Number number = take_number(text)) {
    version.release.push_back(*number);
    if (is_number_after('.')) text.remove_prefix(1);
  }
  const auto take_phase = [&](int phase, std::initializer_list<string_view> spellings) {
    if (const Number number = version.phase ? Number() : take_part(text, spellings)) {
      version.phase = phase;
      version.number_in_phase = *number;
    }
  };
  take_phase(0, {"alpha", "a"});
  take_phase(1, {"beta", "b"});
  take_phase(2, {"preview", "pre", "rc", "c"});
  if (is_number_after('-')) {
    text.remove_prefix(1);
    version.post = take_number(text);
  } else {
    version.post = take_part(text, {"post", "rev", "r"});
  }
  version.dev = take_part(text, {"dev"});
  return version;
}

// The order of versions, apart from their local parts.
auto order_of(const PackageVersion& version) {
  constexpr std::int64_t first = -1;
  constexpr std::int64_t last = INT64_MAX;
  Release release = version.release;
  while (!release.empty() && release.back() == 0) release.pop_back();
  return std::tuple(
      version.epoch, release, version.phase.value_or(version.dev && !version.post ? first : last),
      version.number_in_phase, version.post.value_or(first), version.dev.value_or(last));
}

bool has_prefix(PackageVersion version, const PackageVersion& prefix) {
  version.release.resize(prefix.release.size());
  return version.epoch == prefix.epoch && version.release == prefix.release;
}

bool is_equal(const PackageVersion& version, const PackageVersion& bound) {
  const auto is_same_part = [](const std::string& a, const std::string& b) {
    return a == b || (parse_number(a) && parse_number(a) == parse_number(b));
  };
  return order_of(version) == order_of(bound) &&
         (bound.local.empty() || std::equal(version.local.begin(), version.local.end(),
                                            bound.local.begin(), bound.local.end(), is_same_part));
}

bool is_compatible(const PackageVersion& version, PackageVersion bound) {
  const bool is_new_enough = order_of(version) >= order_of(bound);
  bound.release.pop_back();
  return is_new_enough && has_prefix(version, bound);
}

// "<2.0" does not allow the pre-releases of 2.0.
bool is_below(const PackageVersion& version, PackageVersion bound) {
  if (!bound.phase && !bound.dev) bound.dev = 0;
  return order_of(version) < order_of(bound);
}

// ">2.0" does not allow the post-releases of 2.0.
bool is_above(const PackageVersion& version, PackageVersion bound) {
  if (!bound.post && !bound.dev) bound.post = INT64_MAX;
  return order_of(version) > order_of(bound);
}

std::pair<string_view, string_view> operator_and_bound(string_view clause) {
  const std::size_t end = std::min(clause.find_first_not_of("<>=!~"), clause.size());
  return {clause.substr(0, end), trim(clause.substr(end))};
}

bool meets(string_view installed, string_view clause) {
  const auto [operation, text] = operator_and_bound(clause);
  if (operation == "===") return lower(installed) == lower(text);
  const PackageVersion version = parse_version(installed);
  const PackageVersion bound = parse_version(text);
  if (bound.release.empty()) return true;
  if (operation == "~=") return is_compatible(version, bound);
  if (operation == ">=") return order_of(version) >= order_of(bound);
  if (operation == "<=") return order_of(version) <= order_of(bound);
  if (operation == ">") return is_above(version, bound);
  if (operation == "<") return is_below(version, bound);
  const bool is_prefix = ends_with(text, "*") || operation == "=";  // The latter is conda's.
  return (is_prefix ? has_prefix(version, bound) : is_equal(version, bound)) != (operation == "!=");
}

}  // namespace

bool satisfies(string_view version, string_view specifier) {
  const Strings clauses = split(specifier, ",");
  return std::all_of(clauses.begin(), clauses.end(),
                     [version](const std::string& clause) { return meets(version, clause); });
}

Version lowest_allowed(string_view specifier) {
  Version lowest;
  for (const std::string& clause : split(specifier, ",")) {
    const auto [operation, bound] = operator_and_bound(clause);
    if (!is_one_of(operation, {"<", "<=", "!="})) lowest = std::max(lowest, first_version(bound));
  }
  return lowest;
}

}  // namespace gpuprobe::packages
