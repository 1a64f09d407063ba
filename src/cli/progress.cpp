#include "cli/progress.hpp"

#include "base/os/environment.hpp"
#include "cli/output.hpp"
#include "cli/terminal.hpp"

namespace gpuprobe::cli {

Progress::Progress()
    : wanted_(is_terminal(stderr) && variable("TERM") != "dumb"), due_(monotonic_seconds() + 0.3) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::show(const std::string& text) {
  if (!wanted_ || monotonic_seconds() < due_) return;
  due_ = monotonic_seconds() + 0.1;
  shown_ = true;
  print("\r\033[K" + shorten(printable(text), terminal_size().columns - 1, Keep::end), stderr);
}

}  // namespace gpuprobe::cli
