#pragma once

#include "base/text.hpp"

namespace gpuprobe::base {

/// How a driver is called.
struct Isolation {
  double timeout = 30;      ///< Seconds.
  bool in_process = false;  ///< No child, so no deadline and no protection.
  /// Where no child can be started, the driver is called in this process. Not for a task without
  /// end.
  bool may_do_without_child = true;
};

/// Seconds, from the text of GPUPROBE_TIMEOUT or --timeout; the default for an empty text. Throws
/// Error.
double parse_timeout(string_view text);

}  // namespace gpuprobe::base
