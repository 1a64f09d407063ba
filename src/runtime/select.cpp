#include "runtime/select.hpp"

#include <algorithm>
#include <random>

#include "base/os/environment.hpp"
#include "inventory/rules/selection.hpp"
#include "setup/machine.hpp"
#include "startup/boundary.hpp"

namespace gpuprobe {
namespace runtime {
namespace {

Machine survey_for(const SelectOptions& options, const Objection& objection) {
  Machine machine = survey_devices(Depth::thorough, directx_for(options.api, options.directml),
                                   isolation_of(options));
  if (!objection) return machine;
  const ComputeApi& api = choose_api(machine, options.api);
  Findings objections;
  for (Device& device : machine.devices) {
    const std::optional<Finding> found =
        serves(api, device) ? objection(device, machine.driver) : std::nullopt;
    add(objections, found);
    if (found) (device.*api.index).reset();
  }
  add_all(machine.findings, objections,
          count_served(api, machine.devices) > 0 ? Severity::note : Severity::error);
  return machine;
}

Selection select_from(const Machine& machine, const SelectOptions& options) {
  const std::uint32_t seed =
      options.order == SelectOptions::Order::random ? std::random_device()() : 0;
  Selection result = select_devices(machine, options, seed);
  // A GPU whose load went unanswered may be busy, which is not the same as having none to report.
  for (const Finding& fault : machine.findings) {
    if (!is_probe_fault(fault) || result.api != "cuda") continue;
    result = {{}, result.api, {}, {}};
    add(result.findings, with_severity(fault, Severity::error));
  }
  for (const Finding& finding : machine.findings) {
    const bool missing_nvidia = result.api != "cuda" && has_code(finding, Code::no_gpu);
    if (result.ok && (missing_nvidia || finding.severity == Severity::note)) continue;
    add_all(result.findings, {finding}, result.ok ? Severity::warning : Severity::error);
  }
  if (!result.ok && !has_error(result.findings))
    add(result.findings, Code::no_gpu, format("no GPU can be used through {}", {result.api}),
        "`gpuprobe` lists the devices and their APIs.");
  if (!result.ok && options.api.empty()) note_other_apis(result.findings, machine, result.api);
  return result;
}

Selection timed_out(const Selection& last, std::int64_t wanted) {
  Selection none;
  none.api = last.api;
  add(none.findings, Code::wait_timeout,
      format("{} of {} became free in time", {last.devices.size(), counted(wanted, "GPU")}),
      "Wait longer, or relax the limits.");
  add_all(none.findings, last.findings);
  return none;
}

Selection wait_for_gpus(const SelectOptions& options, const Objection& objection,
                        void (*announce_wait)(std::int64_t),
                        const DeferredCancellation& cancellation) {
  const double deadline = monotonic_seconds() + options.wait;
  Machine machine = survey_for(options, objection);
  const std::int64_t wanted = count_worth_waiting_for(machine, options);
  for (bool first = true;; first = false) {
    Selection selection = select_from(machine, options);
    const bool cannot_tell = exit_status(selection.ok, selection.findings) == exit_cannot_tell;
    if (static_cast<std::int64_t>(selection.devices.size()) >= wanted || (first && cannot_tell))
      return selection;
    const double left = deadline - monotonic_seconds();
    if (left <= 0) return timed_out(selection, wanted);
    if (first) announce_wait(wanted);
    cancellation.sleep(std::min(left, options.interval));
    machine = survey_for(options, objection);
  }
}

}  // namespace

Selection select_announcing(const SelectOptions& options, const Objection& objection,
                            void (*announce_wait)(std::int64_t)) {
  const DeferredCancellation cancellation;
  return make_result<Selection>([&](Selection& result) {
    result = options.wait > 0 ? wait_for_gpus(options, objection, announce_wait, cancellation)
                              : select_from(survey_for(options, objection), options);
  });
}

}  // namespace runtime

Selection select(const SelectOptions& options) {
  return runtime::select_announcing(options, {}, [](std::int64_t /*wanted*/) {});
}

}  // namespace gpuprobe
