// Which verdicts pass.
#pragma once

#include <gpuprobe/build.hpp>

#include "base/code.hpp"
#include "gpu/module.hpp"

namespace gpuprobe::gpu {

/// Who asks. The later the question, the more it costs to refuse code that might run.
enum class Occasion {
  report,  ///< `gpuprobe check`, which can say that it cannot tell.
  build,   ///< CHECK_BINARY.
  start,   ///< The startup check, and the choice of a GPU.
};

/// exit_yes, exit_no or exit_cannot_tell.
ExitStatus acceptance(Verdict verdict, Occasion occasion, bool allow_partial = false);
/// Whether a program with this verdict is started.
bool may_run(Verdict verdict);
/// Whether all of the code is known to run.
bool surely_runs(Verdict verdict);
/// The verdict that decides when two hold at once.
Verdict worse_verdict(Verdict a, Verdict b);

}  // namespace gpuprobe::gpu
