#include "build/request.hpp"

namespace gpuprobe::build {

std::string variant_subject(const Variant& variant, string_view property) {
  const Strings& names = variant.cmake_targets;
  if (names.size() == 1) return format("target {}'s {}", {names[0], property});
  return format("the {} of the targets {}", {property, list_text(names, 2)});
}

}  // namespace gpuprobe::build
