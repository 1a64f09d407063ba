#include "toolchain/request.hpp"

#include "base/finding.hpp"

namespace gpuprobe::toolchain {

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

Strings common_flags(const CudaRequest& request) {
  Strings flags = request.flags;
  append_all(flags, request.nvcc_variables);
  return flags;
}

}  // namespace gpuprobe::toolchain
