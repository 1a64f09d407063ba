#include "startup/boundary.hpp"

#include "base/os/environment.hpp"

namespace gpuprobe {

std::optional<Finding> startup::explain_bad_timeout() {
  try {
    parse_timeout(variable("GPUPROBE_TIMEOUT"));
    return {};
  } catch (const Error& error) {
    return with_severity(error.finding(), Severity::warning);
  }
}

startup::Isolation startup::isolation_of(const Options& options) {
  if (options.timeout == 0)
    return {parse_timeout(explain_bad_timeout() ? "" : variable("GPUPROBE_TIMEOUT")),
            options.in_process};
  if (options.timeout > 0) return {options.timeout, options.in_process};
  reject(Code::bad_input, "the timeout is not a positive number of seconds",
         "Give one such as 30, or 0 for the default.");
}

std::string Result::text() const {
  std::string lines;
  for (const Finding& finding : findings) lines += startup::finding_text(finding) + '\n';
  return lines;
}

}  // namespace gpuprobe
