#include "build/rules/choices.hpp"

namespace gpuprobe::build {

std::string name_targets_advice(string_view example) {
  return format(
      "Name the GPUs that will run this: -DGPUPROBE_TARGETS=\"{}\", or a profile from "
      "`gpuprobe --json`. GPUPROBE_TARGETS=portable builds for all.",
      {example});
}

TargetSet use_fallback(const Situation& situation, Finding why, Answer& answer) {
  const std::optional<std::string> text = fallback_targets(situation.request);
  if (!text) {
    why.message += ", and GPUPROBE_FALLBACK is error";
    add(answer.findings, with_severity(why, Severity::error));
    return {};
  }
  const TargetReading& reading = situation.facts.fallback;
  if (reading.failure) reject_entry_of(situation.request.fallback_source, *reading.failure);
  if (reading.set.native) {
    reject(Code::bad_input,
           "GPUPROBE_FALLBACK holds native, but is used only when native finds nothing",
           "Set it to portable, error, or a list of GPUs.");
  }
  add_all(answer.findings, reading.findings);
  append_all(answer.paths, reading.set.paths);
  why.message += format(", so the build is for the fallback: {}", {*text});
  add(answer.findings, why);
  return reading.set;
}

}  // namespace gpuprobe::build
