#include "inventory/directx.hpp"
#include "inventory/rules/selection.hpp"
#include "runtime/module.hpp"
#include "startup/boundary.hpp"

namespace gpuprobe {
namespace runtime {
namespace {

struct DeviceRequest {
  const ComputeApi* api = nullptr;  ///< Null for any.
  Number index;
};

DeviceRequest parse_device_request(const std::string& text) {
  if (text == "auto") return {};
  const DeviceRequest request{find_api(until(text, ":")), parse_number(after(text, ":"))};
  if (!request.api || (contains(text, ":") && !request.index)) {
    reject(Code::bad_input, format("\"{}\" does not name a device", {text}),
           "Ask for auto, cpu, cuda, hip, dml, or one such as cuda:1.");
  }
  return request;
}

// DirectML compiles for whatever adapter it gets, so the build has no say.
Verification directml_candidates(const Options& options) {
  Verification candidates;
  candidates.ok = true;
  for (const Device& adapter : read_directx_adapters(isolation_of(options), candidates.findings))
    candidates.devices.push_back({adapter, Verdict::runs, true});
  return candidates;
}

void take_best(DeviceChoice& choice, const Verification& candidates, const DeviceRequest& request) {
  const DeviceVerdict* best = nullptr;
  for (const ComputeApi& api : compute_apis) {
    for (const DeviceVerdict& entry : candidates.devices) {
      const Number& index = entry.device.*api.index;
      const bool wanted =
          (!request.api || request.api == &api) && (!request.index || request.index == index);
      if (!wanted || !candidates.ok || !entry.fits || !serves(api, entry.device) ||
          (best && !is_better_choice(entry, *best)))
        continue;
      best = &entry;
      choice.index = static_cast<int>(index.value_or(0));
      choice.name = format("{}:{}", {api.name, choice.index});
      choice.device = entry.device;
    }
  }
  if (candidates.ok && candidates.built.empty() && request.api != find_api("dml") &&
      !choice.device) {
    add(choice.findings, Code::no_gpu_code,
        "this program holds no GPU code, and its build names no architecture",
        "If it should, build it with a GPU compiler and with gpu_config.h on the include path.");
  }
  // What keeps the GPUs from being used is no error while the CPU will do.
  add_all(choice.findings, candidates.findings, request.api ? Severity::error : Severity::warning);
}

}  // namespace
}  // namespace runtime

DeviceChoice choose_device(const Build& build, std::string_view request,
                           const VerifyOptions& options) {
  using namespace runtime;
  return make_result<DeviceChoice>([&](DeviceChoice& choice) {
    const std::string text = lower(trim(request));
    const DeviceRequest wanted = text == "cpu" ? DeviceRequest() : parse_device_request(text);
    const bool only_directml = wanted.api == find_api("dml");
    if (text != "cpu" && !only_directml) take_best(choice, verify(build, options), wanted);
    if (only_directml || (text == "auto" && options.directml && !choice.device))
      take_best(choice, directml_candidates(options), wanted);
    choice.ok = choice.device || !wanted.api;
    if (choice.ok && !choice.device) choice.name = "cpu";
    if (choice.ok) return;
    add(choice.findings, Code::gpu_unavailable,
        format("{} was asked for, but there is no such device that this program can run on",
               {text}),
        "Ask for auto, which takes the best one or the CPU. `gpuprobe` lists the devices.");
  });
}

}  // namespace gpuprobe
