// The choice of architectures for each language, as steps of decide().
#pragma once

#include "build/answer.hpp"
#include "build/rules/precedence.hpp"

namespace gpuprobe::build {

/// What every step reads.
struct Situation {
  const Request& request;
  const Facts& facts;
  const Precedence& precedence;
  const Compiler& compiler;  ///< The generic one when none is installed.
};

void choose_cuda(const Situation& situation, Answer& answer);
void choose_hip(const Situation& situation, Answer& answer);

/// This machine's GPUs; none when it was not asked.
Targets local_targets(const Facts& facts, Vendor vendor);

/// GPUPROBE_FALLBACK's targets. `why` is the finding that says so: its message is the cause, and
/// its fix the way out. When the variable forbids a fallback, that becomes an error and there are
/// none.
TargetSet use_fallback(const Situation& situation, Finding why, Answer& answer);
/// How to avoid the fallback. `example` is a list of GPUs.
std::string name_targets_advice(string_view example);

}  // namespace gpuprobe::build
