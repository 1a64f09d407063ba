#include "base/first_error.hpp"

namespace gpuprobe::base {

std::string first_error(string_view output) {
  constexpr std::size_t longest = 300;
  const Strings lines = split(output, "\r\n");
  for (const std::string& line : lines) {
    const std::string lowered = lower(line);
    for (const char* sign :
         {"error", "fatal", "cannot find", "not found", "no such file", "undefined reference"}) {
      // An #include's chain may hold any of these words in a file's name.
      if (contains(lowered, sign) && !contains(lowered, "from /") &&
          (contains(line, ": ") || contains(line, " :")))
        return line.substr(0, longest);
    }
  }
  return lines.empty() ? "it failed without a message" : lines.back().substr(0, longest);
}

}  // namespace gpuprobe::base
