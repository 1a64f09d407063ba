#include "toolchain/headers.hpp"

#include "base/os/file.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::toolchain {

Number macro_value(string_view header, string_view macro) {
  for (int aliases = 0; aliases < 8 && !macro.empty(); ++aliases) {
    string_view rest = header;
    string_view value;
    while (value.empty() && !(rest = after(rest, "define")).empty()) {
      const string_view line = trim(until(rest, "\n"));
      if (until(line, " \t") == macro) value = trim(line.substr(macro.size()));
    }
    if (starts_with(value, "(")) value.remove_prefix(1);
    macro = until(value, " \t/)");
    if (const Number number = parse_number(macro)) return number;
  }
  return {};
}

Version toolkit_version_in(const std::string& include_dir) {
  constexpr std::size_t start_of_header = 16384;
  std::string header;
  if (!read_file(join_path(include_dir, "cuda_runtime_api.h"), start_of_header, header)) return {};
  return cuda_version_from_number(macro_value(header, "CUDART_VERSION").value_or(0));
}

}  // namespace gpuprobe::toolchain
