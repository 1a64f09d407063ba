#include "build/rules/question.hpp"

#include "build/rules/decide.hpp"
#include "build/rules/features.hpp"

namespace gpuprobe::build {

namespace {

// Why the build's lists would not do as they are, although no target falls short.
std::string why_lists_differ(const Answer& without, const Answer& with, bool nvidia) {
  if (nvidia && with.cuda.value != without.cuda.value)
    return format("it needs the architectures {}, but the build has {}",
                  {with.cuda.value, without.cuda.value});
  if (counts_amd(with) && with.hip.value != without.hip.value)
    return format("it needs the architectures {}, but the build has {}",
                  {with.hip.value, without.hip.value});
  if (nvidia && (with.cuda.portable_gpus != without.cuda.portable_gpus ||
                 with.cuda.targets.size() < without.cuda.targets.size()))
    return "only some of the build's GPUs meet the requirement";
  return {};
}

}  // namespace

Reply reply_to(const Requirements& asked, const Request& request, const Compiler& compiler,
               const Answer& without, const Answer& with) {
  Strings unmet;
  for (const Finding& finding : with.findings) {
    if (has_code(finding, Code::requirement_unmet) && finding.severity == Severity::error)
      unmet.push_back(finding.message);
  }
  const bool nvidia = counts_nvidia(request, without);
  Reply reply{unmet.empty() ? why_lists_differ(without, with, nvidia) : join(unmet, "; "), {}};
  const bool about_gpus =
      asked.compute_capability || asked.driver || asked.shared_memory || !asked.features.empty();
  if (about_gpus && reply.reason.empty()) {
    if (nvidia && !with.cuda_works) reply.reason = "there is no working CUDA compiler";
    if (nvidia && with.cuda_works && with.cuda.compiled.empty())
      reply.reason = "the build's architectures are not known";
    if (!nvidia && !with.hip_works) reply.reason = "there is no working HIP compiler";
  }
  if (!with.software_suffices || (about_gpus && !with.cuda_works)) return reply;
  // A planned list has shrunk already, but the user's own is kept as it is.
  if (with.cuda.source == Choice::Source::own_list) {
    reply.qualified =
        qualified_entries(with.cuda.compiled, request.requirements, compiler, request.specialize);
    return reply;
  }
  for (const Arch& entry : with.cuda.list) {
    if (missing_features(entry, request.requirements, compiler).empty())
      reply.qualified.push_back(entry);
  }
  return reply;
}

}  // namespace gpuprobe::build
