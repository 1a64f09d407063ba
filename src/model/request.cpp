#include "model/request.hpp"

#include "model/finding.hpp"

namespace gpuprobe::detail {

Specialize parse_specialize(string_view text) {
  const std::string word = lower(trim(text));
  if (word == "family") return Specialize::family;
  if (word == "arch") return Specialize::arch;
  if (!word.empty() && !is_false(word)) {
    reject(Code::bad_input, format("GPUPROBE_SPECIALIZE is \"{}\"", {text}),
           "Set it to OFF, FAMILY (for 100f and its like) or ARCH (for 90a and its like).");
  }
  return Specialize::off;
}

std::string variant_subject(const Variant& variant, string_view property) {
  const Strings& names = variant.cmake_targets;
  if (names.size() == 1) return format("target {}'s {}", {names[0], property});
  return format("the {} of the targets {}", {property, list_text(names, 2)});
}

Strings common_flags(const CudaRequest& request) {
  Strings flags = request.flags;
  append_all(flags, request.nvcc_variables);
  return flags;
}

}  // namespace gpuprobe::detail
