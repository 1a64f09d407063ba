#include "kernels/rules/hollow_kernels.hpp"

#include <algorithm>

namespace gpuprobe::kernels {
namespace {

// "gemm is a trap on 9.0 and 12.0, and is empty on 8.0"; nothing for a sound kernel.
std::string describe_hollow_kernel(const KernelReport& kernel, const Targets& targets) {
  Strings parts;
  for (const KernelState state : {KernelState::trap, KernelState::empty, KernelState::absent}) {
    Strings gpus;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (kernel.gpus[i].state == state && is_hollow_by_accident(kernel, i))
        append_once(gpus, targets[i].arch.text());
    }
    if (!gpus.empty())
      parts.push_back(
          format("is {} on {}",
                 {state == KernelState::trap ? "a trap" : state_name(state), list_text(gpus, 6)}));
  }
  return parts.empty() ? ""
                       : format("{} {}", {short_kernel_name(kernel.name), join(parts, ", and ")});
}

bool lacks_a_suffix(const KernelReport& kernel, const Targets& targets) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (is_hollow_by_accident(kernel, i) && targets[i].arch.capability() >= sm(90) &&
        is_digit(kernel.gpus[i].object.back()))
      return true;
  }
  return false;
}

}  // namespace

bool is_hollow_by_accident(const KernelReport& kernel, std::size_t target) {
  // CUB asks the runtime about this kernel to learn which architecture was loaded.
  const bool on_purpose =
      contains(kernel.symbol, "3cub") && contains(kernel.symbol, "11EmptyKernel");
  return is_hollow(kernel.gpus[target].state) && !kernel.gpus[target].object.empty() && !on_purpose;
}

std::optional<Finding> explain_hollow_kernels(const std::vector<KernelReport>& kernels,
                                              const Targets& targets) {
  constexpr std::size_t most_named = 3;
  Strings hollow;
  Strings files;
  bool suffix_may_help = false;
  for (const KernelReport& kernel : kernels) {
    const std::string description = describe_hollow_kernel(kernel, targets);
    if (description.empty()) continue;
    hollow.push_back(description);
    if (files.empty() || files.back() != kernel.file) files.push_back(kernel.file);
    suffix_may_help = suffix_may_help || lacks_a_suffix(kernel, targets);
  }
  if (hollow.empty()) return {};
  if (const std::size_t count = hollow.size(); count > most_named + 1) {
    hollow.resize(most_named);
    hollow.push_back(format("and {} more kernels are hollow", {count - most_named}));
  }
  return make_finding(
      Code::hollow_kernel, format("in {}, {}", {list_text(files, most_named), join(hollow, "; ")}),
      format("Look for a test of __CUDA_ARCH__ around the kernel's body.{} `gpuprobe kernels` "
             "lists each kernel.",
             {suffix_may_help
                  ? " If it asks for a suffix such as 90a, build with GPUPROBE_SPECIALIZE=ARCH."
                  : ""}));
}

std::optional<Finding> explain_unknown_kernels(const std::vector<KernelReport>& kernels) {
  Strings names;
  for (const KernelReport& kernel : kernels) {
    if (std::any_of(kernel.gpus.begin(), kernel.gpus.end(),
                    [](const KernelOnGpu& gpu) { return gpu.state == KernelState::unknown; }))
      names.push_back(short_kernel_name(kernel.name));
  }
  if (names.empty()) return {};
  return make_finding(
      Code::kernels_unknown,
      format("cannot tell whether {} would do any work", {list_text(names, 3)}),
      "Check a build without -G. A kernel that can only return or trap cannot be judged either.");
}

std::regex kernel_pattern(const std::string& pattern, string_view option) {
  try {
    return std::regex(pattern);
  } catch (const std::regex_error& error) {
    reject(Code::bad_input,
           format("{} is \"{}\", which is not a regular expression: {}",
                  {option, pattern, error.what()}),
           "Put a character such as ( or * in brackets to match it as it is: [(].");
  }
}

bool matches_kernel(const std::regex& pattern, const KernelReport& kernel) {
  // std::regex takes stack for each character, and a template's name can have any length.
  constexpr std::size_t longest = 8000;
  return std::regex_search(kernel.name.substr(0, longest), pattern) ||
         std::regex_search(kernel.symbol.substr(0, longest), pattern);
}

std::string short_kernel_name(string_view name) {
  constexpr std::size_t longest = 70;
  if (starts_with(name, "void ")) name.remove_prefix(5);
  if (ends_with(name, ")")) {
    std::size_t at = name.size() - 1;
    for (int depth = 1; depth > 0 && at > 0;) {
      --at;
      depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    }
    if (at > 0) name = name.substr(0, at);
  }
  return name.size() > longest && contains(name, "<") ? format("{}<...>", {until(name, "<")})
                                                      : std::string(name);
}

}  // namespace gpuprobe::kernels
