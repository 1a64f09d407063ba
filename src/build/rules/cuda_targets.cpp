#include "build/rules/cuda_targets.hpp"

#include <algorithm>

#include "gpu/device.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::build {
namespace {

void add_named(CudaTargets& found, const TargetSet& set, Choice::Source source,
               string_view origin) {
  if (set.nvidia.empty() && !set.portable) return;
  append_all(found.targets, set.nvidia);
  found.portable |= set.portable;
  if (found.source == Choice::Source::none) found.source = source;
  found.origins.push_back(format("from {}", {origin}));
}

std::string answering_source(const Machine& machine) {
  for (const Device& device : machine.devices) {
    if (!is_nvidia(device) || device.apis.empty()) continue;
    const std::string& api = device.apis[0];
    return api == "cuda"   ? "the CUDA driver"
           : api == "nvml" ? "NVML"
           : api == "pci"  ? "the PCI bus"
                           : "the Jetson's files";
  }
  return {};
}

std::string why_detection_failed(const Situation& situation, const Targets& detected) {
  if (situation.request.platform.cross)
    return "this is a cross build, and this machine's GPU says nothing about the one that will run "
           "it";
  if (!situation.facts.machine) return "the profiles have no NVIDIA GPU";
  if (!detected.empty())
    return format("{} supports none of this machine's GPUs", {compiler_label(situation.compiler)});
  for (const Device& device : situation.facts.machine->devices) {
    if (is_nvidia(device))
      return format("the compute capability of {} is unknown", {device_label(device)});
  }
  return "no NVIDIA GPU was found";
}

// `asked_for` is false when CUDA is only left to detection because the targets are all AMD's.
void add_detected(CudaTargets& found, const Situation& situation, bool asked_for, Answer& answer) {
  const Machine machine = situation.facts.machine.value_or(Machine());
  const Finding* absence = find_code(machine.findings, Code::no_gpu);
  const bool amd_machine = absence && absence->severity == Severity::note;
  EmptyDetection empty;
  empty.has_own_list = situation.precedence.cuda.kind == OwnList::Kind::fixed;
  empty.plans_for_cuda = plans_for_cuda(situation);
  const bool amd_build =
      situation.precedence.hip.kind == OwnList::Kind::fixed && !situation.request.cuda.enabled;
  empty.expects_nvidia_gpu = asked_for && !amd_machine && !amd_build;
  empty.fallback_forbidden = !fallback_targets(situation.request);
  const Severity severity =
      empty.plans_for_cuda && empty.expects_nvidia_gpu ? Severity::warning : Severity::note;
  for (const Finding& finding : machine.findings) {
    if (!has_code(finding, Code::no_gpu))
      add_all(answer.findings, {finding}, is_probe_fault(finding) ? Severity::warning : severity);
  }

  const Targets detected = local_targets(situation.facts, Vendor::nvidia);
  append_all(found.targets, detected);
  const auto served = [&](const Target& target) {
    return best_entry(target, situation.compiler).has_value();
  };
  if (std::any_of(detected.begin(), detected.end(), served)) {
    if (found.source == Choice::Source::none) found.source = Choice::Source::detection;
    found.origins.push_back(format("detected through {}", {answering_source(machine)}));
    return;
  }
  if (!turns_to_fallback(empty)) return;
  Finding why = make_finding(Code::no_gpu_fallback, why_detection_failed(situation, detected),
                             name_targets_advice("A100;H100"));
  if (asked_for && !answer.named.native) {
    why.message += format(" (the list is native, which overrules {})",
                          {targets_variable(situation.precedence)});
    why.fix = drop_native_advice;
  }
  add_named(found, use_fallback(situation, with_severity(why, severity), answer),
            Choice::Source::fallback, "the fallback");
}

}  // namespace

bool plans_for_cuda(const Situation& situation) {
  return !situation.facts.cuda.compiler.path.empty() ||
         situation.request.purpose == Request::Purpose::cuda_list;
}

Targets local_targets(const Facts& facts, Vendor vendor) {
  return facts.machine ? targets_for(machine_gpus(*facts.machine, vendor)) : Targets();
}

CudaTargets collect_cuda_targets(const Situation& situation, Answer& answer) {
  using Kind = OwnList::Kind;
  const OwnList& own = situation.precedence.cuda;
  const TargetSet& named = answer.named;
  CudaTargets found;
  if (own.kind == Kind::portable) {
    found.portable = true;
    found.source = Choice::Source::named_targets;
    found.origins = {format("portable, for {} in {}", {own.given.value, own.given.variable})};
    return found;
  }
  if (own.kind != Kind::native)
    add_named(found, named, Choice::Source::named_targets, targets_variable(situation.precedence));
  const bool asked_for = own.kind == Kind::native || named.native;
  if (asked_for || (own.kind == Kind::none && only_amd(named)))
    add_detected(found, situation, asked_for, answer);
  return found;
}

}  // namespace gpuprobe::build
