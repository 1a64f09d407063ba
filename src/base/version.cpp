#include <gpuprobe/version.hpp>

#include "base/text.hpp"

namespace gpuprobe {

Version Version::parse(std::string_view text) {
  Version version;
  for (int* part : {&version.major, &version.minor, &version.patch}) {
    const std::string_view digits = base::until(text, ".");
    const Number value = base::parse_number(digits);
    if (!value || *value > 999999) break;
    *part = static_cast<int>(*value);
    if (digits.size() == text.size()) return version;
    text.remove_prefix(digits.size() + 1);
  }
  return {};
}

std::string Version::str() const {
  if (major < 0) return {};
  return base::format(minor < 0 ? "{}" : patch < 0 ? "{}.{}" : "{}.{}.{}", {major, minor, patch});
}

int Version::compare(const Version& other) const {
  const auto given = [](int part) { return part < 0 ? 0 : part; };
  if (major != other.major) return major - other.major;
  if (given(minor) != given(other.minor)) return given(minor) - given(other.minor);
  return given(patch) - given(other.patch);
}

}  // namespace gpuprobe
