#include "runtime/boundary.hpp"

#include "os/environment.hpp"

namespace gpuprobe {

detail::Isolation detail::isolation_of(const Options& options) {
  if (options.timeout == 0)
    return {parse_timeout(variable("GPUPROBE_TIMEOUT")), options.in_process};
  if (options.timeout > 0) return {options.timeout, options.in_process};
  reject(Code::bad_input, "the timeout is no positive number of seconds",
         "Give one such as 30, or 0 for the default.");
}

std::string Result::text() const {
  std::string lines;
  for (const Finding& finding : findings) lines += detail::finding_text(finding) + '\n';
  return lines;
}

}  // namespace gpuprobe
