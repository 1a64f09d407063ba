#include "decide/question.hpp"

#include "decide/qualification.hpp"

namespace gpuprobe::detail {

Reply reply_to(const Requirements& asked, const Answer& without, const Answer& with) {
  Strings unmet;
  for (const Finding& finding : with.findings) {
    if (has_code(finding, Code::requirement_unmet) && finding.severity == Severity::error)
      unmet.push_back(finding.message);
  }
  Reply reply{join(unmet, "; "), {}};
  if (reply.reason.empty() && with.cuda.value != without.cuda.value)
    reply.reason =
        format("only {} of the build's {} would meet it", {with.cuda.value, without.cuda.value});
  const bool about_gpus = asked.compute_capability || asked.driver || !asked.features.empty();
  if (about_gpus && !with.cuda_works)
    return {reply.reason.empty() ? "there is no working CUDA compiler" : reply.reason, {}};
  if (!with.software_suffices) return reply;
  // A planned list has shrunk already, but the user's own is kept as it is.
  for (const Arch& arch : with.cuda.list) {
    if (with.cuda.source != Choice::Source::own_list || arch.capability >= capability_floor(asked))
      reply.qualified.push_back(arch);
  }
  return reply;
}

}  // namespace gpuprobe::detail
