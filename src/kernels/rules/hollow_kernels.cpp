#include "kernels/rules/hollow_kernels.hpp"

#include <algorithm>

namespace gpuprobe::kernels {

bool is_hollow_by_accident(const KernelReport& kernel, std::size_t target) {
  // Programs launch such kernels to warm up or to measure, and CUB asks the runtime about its own
  // to learn which architecture was loaded.
  const bool on_purpose = kernel.is_idle_by_design || (contains(kernel.symbol, "3cub") &&
                                                       contains(kernel.symbol, "11EmptyKernel"));
  return is_hollow(kernel.gpus[target].state) && !kernel.gpus[target].object.empty() &&
         !on_purpose && !kernel.is_excepted;
}

HollowKernel describe_hollow_kernel(const KernelReport& kernel, std::size_t target,
                                    const Gpu& gpu) {
  const KernelOnGpu& there = kernel.gpus[target];
  return {
      short_kernel_name(kernel.name),
      there.state == KernelState::trap ? "a trap" : state_name(there.state),
      gpu.arch.capability() >= sm(90) && !there.object.empty() && is_digit(there.object.back())};
}

std::vector<KernelsOnGpu> find_hollow_kernels(const std::vector<KernelReport>& kernels,
                                              const Hosts& targets) {
  std::vector<KernelsOnGpu> found;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    KernelsOnGpu on_gpu{targets[i], {}, false};
    for (const KernelReport& kernel : kernels) {
      if (!kernel.is_own) continue;
      on_gpu.any_works |= !is_hollow(kernel.gpus[i].state);
      if (is_hollow_by_accident(kernel, i))
        on_gpu.hollow.push_back(describe_hollow_kernel(kernel, i, targets[i]));
    }
    if (!on_gpu.hollow.empty()) found.push_back(std::move(on_gpu));
  }
  return found;
}

std::optional<Finding> explain_unknown_kernels(const std::vector<KernelReport>& kernels) {
  Strings names;
  for (const KernelReport& kernel : kernels) {
    if (!kernel.is_excepted &&
        std::any_of(kernel.gpus.begin(), kernel.gpus.end(),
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
