// What a cause means to whoever asks: the one table of severities and exit statuses.
#pragma once

#include "binary/rules/assessment.hpp"

namespace gpuprobe::binary {

struct Occasion {
  /// The later the question, the more it costs to refuse code that might run.
  enum Moment {
    report,  ///< The executable's commands, which can say that they cannot tell.
    link,    ///< CHECK_BINARY.
    start,   ///< verify(), and with it the startup check and the tests' launcher.
  } moment = report;
  bool allows_partial = false;   ///< --allow-partial and ALLOW_PARTIAL.
  bool checks_kernels = false;   ///< CHECK_KERNELS.
  bool has_alternative = false;  ///< Another GPU works, or another framework, and one is enough.
};

struct Consequence {
  Severity severity;
  ExitStatus status;
};

Verdict verdict_of(Effect effect);
Consequence consequence_of(Effect effect, const Occasion& occasion);

/// A no comes before a "cannot tell".
ExitStatus worse_status(ExitStatus a, ExitStatus b);
ExitStatus status_of(const Assessment& assessment, const Occasion& occasion);

}  // namespace gpuprobe::binary
