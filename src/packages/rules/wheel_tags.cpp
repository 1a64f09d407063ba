#include "packages/rules/wheel_tags.hpp"

#include <algorithm>

namespace gpuprobe::packages {
namespace {

// 12 for "cp312" and "cp312t".
std::int64_t minor_release_in(string_view tag) {
  return parse_number(until(after(tag, "cp3"), "dmtu")).value_or(-1);
}

bool takes_abi(string_view own, string_view python, string_view abi) {
  const bool is_free_threaded = ends_with(own, "t");
  if (own.empty() || abi == "none") return true;
  if (starts_with(abi, "abi3"))
    return ends_with(abi, "t") == is_free_threaded &&
           minor_release_in(python) <= minor_release_in(own);
  return minor_release_in(abi) == minor_release_in(own) && contains(abi, "t") == is_free_threaded;
}

bool takes_platform(const WheelTaker& taker, string_view platform) {
  if (platform == "any") return true;
  if (taker.system == "win") return starts_with(platform, "win");
  return contains(platform, taker.system) && ends_with(platform, taker.processor);
}

}  // namespace

bool takes_tag(const WheelTaker& taker, string_view tag) {
  const Strings parts = split(tag, "-");
  if (parts.size() != 3) return true;
  // Each part may list several, with dots between them.
  const auto any_in = [](const std::string& part, const auto& holds) {
    const Strings words = split(part, ".");
    return std::any_of(words.begin(), words.end(), holds);
  };
  return any_in(parts[1], [&](string_view abi) { return takes_abi(taker.abi, parts[0], abi); }) &&
         any_in(parts[2], [&](string_view platform) { return takes_platform(taker, platform); });
}

}  // namespace gpuprobe::packages
