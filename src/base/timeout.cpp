#include "base/timeout.hpp"

#include "base/finding.hpp"

namespace gpuprobe::base {

double parse_timeout(string_view text) {
  text = trim(text);
  if (text.empty()) return Isolation().timeout;
  const std::int64_t millis = parse_decimal(text, 1000).value_or(0);
  if (millis == 0 || millis > 86400000) {
    reject(
        Code::bad_input, format("the timeout is \"{}\", which is not a number of seconds", {text}),
        "Give GPUPROBE_TIMEOUT or --timeout a number above 0 and up to 86400, such as 30 or 2.5.");
  }
  return static_cast<double>(millis) / 1000;
}

}  // namespace gpuprobe::base
