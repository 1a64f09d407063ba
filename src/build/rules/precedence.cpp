#include "build/rules/precedence.hpp"

#include <utility>

#include "toolchain/rules/plan.hpp"

namespace gpuprobe::build {
namespace {

OwnList own_list(const Given& given, const std::string& of_variant, const Variant& variant,
                 const char* property) {
  OwnList list{OwnList::Kind::none, given, !of_variant.empty()};
  if (list.of_cmake_target)
    list.given = {of_variant,
                  variant_subject(variant, is_false(of_variant) ? "compiler flags" : property)};
  const std::string& text = list.given.value;
  if (is_one_of(text, {"native", "NATIVE"})) {
    list.kind = OwnList::Kind::native;
  } else if (text == "RAPIDS") {
    list.kind = OwnList::Kind::portable;
  } else if (!text.empty()) {
    list.kind = OwnList::Kind::fixed;
  }
  return list;
}

bool is_cmakes_default(const std::string& list, const Compiler& compiler) {
  // For clang, CMake takes the first of these that compiles.
  if (compiler.is_clang) return is_one_of(list, {"20", "30", "52", "75"});
  return compiler.default_capability &&
         std::to_string(compiler.default_capability->number()) == list;
}

TargetSet detection_instead(string_view cause, Findings& findings) {
  add(findings, Severity::warning, Code::bad_target,
      format("{} is ignored: {}", {torch_variable, cause}),
      format("Correct or unset {}, or name the GPUs in GPUPROBE_TARGETS.", {torch_variable}));
  TargetSet set;
  set.native = true;
  return set;
}

}  // namespace

Precedence apply_precedence(const Request& request, const Compiler& compiler) {
  Precedence precedence;
  Given cuda_list = request.cuda_list;
  if (request.cuda_list_is_cmakes && is_cmakes_default(cuda_list.value, compiler))
    precedence.replaced_default = std::exchange(cuda_list.value, "");
  const Variant& variant = request.variant;
  precedence.cuda = own_list(cuda_list, variant.cuda_list, variant, "CUDA_ARCHITECTURES");
  precedence.hip = own_list(request.hip_list, variant.hip_list, variant,
                            variant.hip_list_is_flags ? "GPU_TARGETS" : "HIP_ARCHITECTURES");
  precedence.targets = trim(request.targets);
  precedence.targets_source = request.targets_source;
  // An image's list says nothing about the user's GPUs, so no list of the user's is held against
  // it.
  if (precedence.targets.empty() && precedence.cuda.kind == OwnList::Kind::none) {
    precedence.targets = trim(request.torch_list);
    precedence.targets_from_torch = !precedence.targets.empty();
  }
  if (precedence.targets.empty()) precedence.targets = "native";
  return precedence;
}

const char* targets_variable(const Precedence& precedence) {
  return precedence.targets_from_torch ? torch_variable : precedence.targets_source;
}

void reject_entry_of(string_view variable, Finding failure) {
  failure.message += format(" (in {})", {variable});
  throw Error(failure);
}

TargetSet usable_targets(const Request& request, const Precedence& precedence,
                         const TargetReading& reading, const Compiler& compiler,
                         Findings& findings) {
  const bool may_ignore = precedence.targets_from_torch && !request.environment_must_be_right;
  if (reading.failure && may_ignore) return detection_instead(reading.failure->message, findings);
  if (reading.failure) reject_entry_of(targets_variable(precedence), *reading.failure);
  add_all(findings, reading.findings);
  TargetSet set = reading.set;
  if (!precedence.targets_from_torch) return set;
  bool any_served = set.nvidia.empty();
  for (Target& target : set.nvidia) {
    target.optional = true;
    any_served |= best_entry(target, compiler).has_value();
  }
  if (any_served || !may_ignore) return set;
  return detection_instead(
      format("{} supports none of \"{}\"", {compiler_label(compiler), precedence.targets}),
      findings);
}

bool uses_hip(const Request& request, const Precedence& precedence) {
  return request.wants_hip || !request.hip.path.value.empty() ||
         precedence.hip.kind != OwnList::Kind::none;
}

bool needs_this_machine(const Request& request, const Precedence& precedence,
                        const TargetSet& targets) {
  if (request.platform.cross) return false;
  if (targets.native || precedence.targets_from_torch ||
      precedence.cuda.kind == OwnList::Kind::native || precedence.hip.kind == OwnList::Kind::native)
    return true;
  if (targets.profiles > 0) return false;
  // The header counts this machine's GPUs, whatever the targets are.
  if (request.purpose == Request::Purpose::build) return true;
  return request.purpose == Request::Purpose::cuda_list && only_amd(targets);
}

bool turns_to_fallback(const EmptyDetection& detection) {
  if (detection.has_own_list) return false;
  return detection.fallback_forbidden ? detection.expects_nvidia_gpu : detection.plans_for_cuda;
}

std::optional<std::string> fallback_targets(const Request& request) {
  const string_view text = trim(request.fallback);
  if (lower(text) == "error") return {};
  return std::string(text.empty() ? "portable" : text);
}

}  // namespace gpuprobe::build
