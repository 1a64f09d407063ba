#include "binary/rules/occasion.hpp"

namespace gpuprobe::binary {
namespace {

constexpr Consequence passes{Severity::note, exit_yes};
constexpr Consequence warns{Severity::warning, exit_yes};
constexpr Consequence cannot_tell{Severity::warning, exit_cannot_tell};
constexpr Consequence refuses{Severity::error, exit_no};

struct EffectRow {
  Verdict verdict;
  Consequence at[3];  ///< A report, a link and a start.
};

// In the order of Effect.
constexpr EffectRow effect_table[] = {
    {Verdict::runs, {passes, passes, passes}},          // meant
    {Verdict::partial, {cannot_tell, warns, warns}},    // hollow
    {Verdict::partial, {cannot_tell, refuses, warns}},  // partial
    {Verdict::unknown, {cannot_tell, warns, warns}},    // doubt
    {Verdict::unknown, {cannot_tell, refuses, warns}},  // unread
    {Verdict::fails, {refuses, refuses, refuses}},      // fails
};

}  // namespace

Verdict verdict_of(Effect effect) { return effect_table[static_cast<int>(effect)].verdict; }

Consequence consequence_of(Effect effect, const Occasion& occasion) {
  if (effect == Effect::hollow && occasion.checks_kernels) return refuses;
  const bool is_allowed = occasion.allows_partial && verdict_of(effect) == Verdict::partial;
  if (is_allowed || (occasion.has_alternative && effect != Effect::meant)) return warns;
  return effect_table[static_cast<int>(effect)].at[occasion.moment];
}

ExitStatus worse_status(ExitStatus a, ExitStatus b) {
  for (const ExitStatus status : {exit_bad_input, exit_no, exit_cannot_tell}) {
    if (a == status || b == status) return status;
  }
  return exit_yes;
}

ExitStatus status_of(const Assessment& assessment, const Occasion& occasion) {
  ExitStatus status = exit_yes;
  for (const Cause& cause : assessment.causes)
    status = worse_status(status, consequence_of(cause.effect, occasion).status);
  return status;
}

}  // namespace gpuprobe::binary
