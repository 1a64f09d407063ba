#include "build/rules/source_check.hpp"

#include <algorithm>

#include "build/rules/kernel_groups.hpp"
#include "gpu/rules/coverage.hpp"
#include "toolchain/rules/plan.hpp"

namespace gpuprobe::build {
namespace {

bool has_entry(const ArchList& list, const Arch& entry) {
  return std::any_of(list.begin(), list.end(), [&entry](const Arch& other) {
    return other.capability == entry.capability && other.suffix == entry.suffix;
  });
}

}  // namespace

ArchList next_tries(const CudaChoice& build, const Compiler& compiler, const Tries& tries) {
  if (tries.passed.empty() && tries.failed.empty()) return build.compiled;
  ArchList next;
  for (const Capability gpu : meant_gpus(build)) {
    const std::optional<Arch> served = serving_entry(tries.passed, gpu);
    const std::optional<Arch> planned = serving_entry(build.compiled, gpu);
    if ((planned && has_entry(tries.passed, *planned)) ||
        (served && served->real && real_fit(*served, gpu, {}) == Fit::yes))
      continue;
    for (const Specialize specialize : {Specialize::off, Specialize::family, Specialize::arch}) {
      const std::optional<Arch> entry = best_entry(Target(gpu), compiler, specialize);
      if (!entry || has_entry(tries.passed, *entry)) break;
      if (has_entry(tries.failed, *entry)) continue;
      merge(next, *entry);
      break;
    }
  }
  return next;
}

ArchList list_that_compiles(const CudaChoice& build, const Tries& tries) {
  ArchList list = tries.passed;
  if (!list.empty() && !tries.failed.empty()) list.back().ptx |= build.compiled.back().ptx;
  return list;
}

}  // namespace gpuprobe::build
