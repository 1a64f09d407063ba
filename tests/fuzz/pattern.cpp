// A pattern for the names of kernels, which is then searched in itself.
#include "kernels/rules/pattern.hpp"

#include "base/finding.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpuprobe::kernels;
  const string_view text(reinterpret_cast<const char*>(data), size < 80 ? size : 80);
  try {
    static_cast<void>(Pattern(text, "--filter").is_found_in(text));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
