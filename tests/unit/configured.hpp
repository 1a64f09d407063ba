// The answer of a configure, from facts that are written down and not gathered.
#pragma once

#include "build/rules/decide.hpp"
#include "build/rules/precedence.hpp"
#include "fleet/target_list.hpp"
#include "support.hpp"

namespace gpuprobe::test {

inline TargetReading reading_of(const std::string& text, const Compiler& compiler) {
  TargetReading reading;
  try {
    reading.set = read_target_list(text, {}, compiler, reading.findings);
  } catch (const Error& error) {
    reading.failure = error.finding();
  }
  return reading;
}

inline Facts facts_on(const std::vector<int>& gpus, const Request& request,
                      const char* toolkit = "13.0") {
  Facts facts;
  Compiler& compiler = facts.cuda.compiler = nvcc(toolkit);
  compiler.default_capability = compiler.supported.front().capability;
  facts.machine = machine_with(gpus);
  facts.targets = reading_of(apply_precedence(request, compiler).targets, compiler);
  if (const std::optional<std::string> fallback = fallback_targets(request))
    facts.fallback = reading_of(*fallback, compiler);
  return facts;
}

inline Answer answer_on(const std::vector<int>& gpus, const Request& request) {
  return decide(request, facts_on(gpus, request));
}

/// "80-real;90 warning:jit".
inline std::string outcome(const Answer& answer) {
  return std::string(trim(format("{} {}", {answer.cuda.value, codes(answer.findings)})));
}

}  // namespace gpuprobe::test
