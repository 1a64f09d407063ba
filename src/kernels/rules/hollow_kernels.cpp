#include "kernels/rules/hollow_kernels.hpp"

#include <algorithm>

namespace gpuprobe::kernels {

bool is_empty_on_purpose(const KernelReport& kernel) {
  // Programs launch such kernels to warm up or to measure, and CUB asks the runtime about its own
  // to learn which architecture was loaded.
  return kernel.is_idle_by_design ||
         (contains(kernel.symbol, "3cub") && contains(kernel.symbol, "11EmptyKernel"));
}

bool is_hollow_by_accident(const KernelReport& kernel, std::size_t target) {
  return is_hollow(kernel.gpus[target].state) && !kernel.gpus[target].object.empty() &&
         !is_empty_on_purpose(kernel) && !kernel.gpus[target].is_excepted;
}

HollowKernel describe_hollow_kernel(const KernelReport& kernel, std::size_t target,
                                    const Gpu& gpu) {
  const KernelOnGpu& there = kernel.gpus[target];
  return {
      short_kernel_name(kernel.name),
      there.state == KernelState::trap ? "a trap" : state_name(there.state),
      gpu.arch.capability() >= sm(90) && !there.object.empty() && is_digit(there.object.back())};
}

void note_hollow_kernels(CodeFile& file, const std::vector<KernelReport>& kernels,
                         const Hosts& targets) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    KernelsOnGpu on_gpu{targets[i], {}, false};
    bool any_unjudged = false;
    for (const KernelReport& kernel : kernels) {
      if (!kernel.is_own) continue;
      on_gpu.any_works |= !is_hollow(kernel.gpus[i].state);
      any_unjudged |=
          kernel.gpus[i].is_unjudged && !kernel.gpus[i].is_excepted && !is_empty_on_purpose(kernel);
      if (is_hollow_by_accident(kernel, i))
        on_gpu.hollow.push_back(describe_hollow_kernel(kernel, i, targets[i]));
    }
    if (!on_gpu.hollow.empty()) {
      file.kernels.push_back(std::move(on_gpu));
    } else if (any_unjudged) {
      file.unjudged_on.push_back(targets[i]);
    }
  }
}

std::optional<Finding> explain_unknown_kernels(const std::vector<KernelReport>& kernels) {
  Strings names;
  for (const KernelReport& kernel : kernels) {
    if (std::any_of(kernel.gpus.begin(), kernel.gpus.end(), [](const KernelOnGpu& gpu) {
          return gpu.state == KernelState::unknown && !gpu.is_excepted;
        }))
      names.push_back(short_kernel_name(kernel.name));
  }
  if (names.empty()) return {};
  return make_finding(
      Code::kernels_unknown,
      format("cannot tell whether {} would do any work", {list_text(names, 3)}),
      "Check a build without -G. A kernel cannot be judged either if all that it does is to wait, "
      "to choose between returning and a trap, or to call a function that is not seen.");
}

bool matches_kernel(const Pattern& pattern, const KernelReport& kernel) {
  return contains(kernel.name, pattern.text()) || pattern.is_found_in(kernel.name) ||
         pattern.is_found_in(kernel.symbol);
}

bool is_excepted(const std::vector<Exception>& exceptions, const KernelReport& kernel,
                 const Gpu& gpu) {
  return std::any_of(exceptions.begin(), exceptions.end(), [&](const Exception& exception) {
    const std::vector<Capability>& on = exception.on;
    return (on.empty() || std::count(on.begin(), on.end(), gpu.arch.capability()) > 0) &&
           matches_kernel(exception.pattern, kernel);
  });
}

std::string short_kernel_name(string_view name, std::size_t longest) {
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
