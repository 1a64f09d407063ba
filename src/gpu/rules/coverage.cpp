#include "gpu/rules/coverage.hpp"

#include <algorithm>
#include <tuple>

#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {
namespace {

using Outcome = Coverage::Outcome;

constexpr Capability orin_capability = sm(87);

bool same_major_and_not_older(Capability code, Capability gpu) {
  return code.major == gpu.major && code <= gpu;
}

// The rule for `a` and `f`, which holds for machine code and PTX alike.
bool suffixed_fits(const Arch& code, Capability gpu) {
  if (code.capability == gpu) return true;
  return code.suffix == 'f' && same_major_and_not_older(code.capability, gpu) && !is_tegra(gpu) &&
         !is_tegra(code.capability);
}

Coverage through_driver(Outcome outcome, const Provenance& provenance, const Driver& driver) {
  if (!driver.cuda) return {outcome, {}};
  if (outcome == Outcome::jit && driver.cuda < provenance.ptx_needs)
    return {Outcome::ptx_too_new, provenance.ptx_needs};
  if (driver_is_too_old(driver, provenance.toolkit))
    return {Outcome::driver_too_old, {provenance.toolkit.major, 0}};
  if (const Version needed = first_cuda_reading(provenance.packing); needed && driver.cuda < needed)
    return {Outcome::compression, needed};
  return {outcome, {}};
}

}  // namespace

Fit real_fit(const Arch& code, Capability gpu, const Version& toolkit) {
  if (code.capability == gpu) return Fit::yes;
  if (code.capability == renumbered(gpu)) return Fit::unconfirmed;
  if (code.suffix) return suffixed_fits(code, gpu) ? Fit::yes : Fit::no;
  if (!same_major_and_not_older(code.capability, gpu) || is_tegra(code.capability)) return Fit::no;
  if (gpu == orin_capability && toolkit >= first_cuda_sharing_orin) return Fit::unconfirmed;
  if (is_tegra(gpu)) return Fit::no;
  const bool doubtful = gpu == unconfirmed_capability || code.capability == unconfirmed_capability;
  return doubtful ? Fit::unconfirmed : Fit::yes;
}

bool ptx_fits(const Arch& code, Capability gpu) {
  if (!code.suffix) return code.capability <= gpu;
  return suffixed_fits(code, gpu) || (code.capability == renumbered(gpu) && code.capability < gpu);
}

Fit gfx_fit(const Gfx& code, const Gfx& gpu) {
  bool matches = code.processor() == gpu.processor();
  bool known = false;
  for (const AmdGpus& row : amd_gpus) {
    if (gpu.processor() != row.gfx) continue;
    known = true;
    matches |= code.processor() == row.generic;
  }
  if (!matches) return !known && contains(code.name, "generic") ? Fit::unconfirmed : Fit::no;
  // Code for "xnack+" needs the GPU to be in that mode, which the kernel does not show.
  Fit fit = Fit::yes;
  for (const std::string& mode : code.modes()) {
    if (contains(gpu.name, mode)) continue;
    if (contains(gpu.name, until(mode, "+-"))) return Fit::no;
    fit = Fit::unconfirmed;
  }
  return fit;
}

Version first_cuda_reading(Packing packing) {
  switch (packing) {
    case Packing::zstd: return first_cuda_with_zstd;
    case Packing::concatenated: return first_cuda_with_concat;
    case Packing::plain_or_lz4: break;
  }
  return {};
}

Provenance provenance_of(const Version& toolkit) {
  return {toolkit, toolkit ? cuda_for_ptx_of(toolkit) : Version()};
}

Verdict worse_verdict(Verdict a, Verdict b) {
  for (const Verdict verdict :
       {Verdict::fails, Verdict::unknown, Verdict::partial, Verdict::jit, Verdict::runs}) {
    if (a == verdict || b == verdict) return verdict;
  }
  return Verdict::no_gpu_code;
}

Verdict verdict_of(const Coverage& coverage) {
  if (coverage.outcome == Outcome::real) return Verdict::runs;
  if (coverage.outcome == Outcome::jit) return Verdict::jit;
  return coverage.outcome <= Outcome::compression ? Verdict::unknown : Verdict::fails;
}

bool may_run(const Coverage& coverage) { return verdict_of(coverage) != Verdict::fails; }

void keep_better(Coverage& best, const Coverage& other) {
  if (other.outcome < best.outcome) best = other;
}

Coverage cover(const Arch& code, const Provenance& provenance, const Gpu& gpu,
               const JitRules& jit) {
  Coverage best;
  if (!gpu.arch.is_nvidia()) return best;
  const Capability capability = gpu.arch.capability();
  const Fit fit = code.real ? real_fit(code, capability, provenance.toolkit) : Fit::no;
  if (fit != Fit::no) {
    best = jit.forced ? Coverage{Outcome::jit_forced, {}}
                      : through_driver(fit == Fit::yes ? Outcome::real : Outcome::unconfirmed,
                                       provenance, gpu.driver);
  }
  if (code.ptx && ptx_fits(code, capability)) {
    keep_better(best, !jit.disabled_by.empty() ? Coverage{Outcome::jit_disabled, {}}
                      : jit.lacks_compiler     ? Coverage{Outcome::no_ptx_compiler, {}}
                                           : through_driver(Outcome::jit, provenance, gpu.driver));
  }
  return best;
}

Coverage cover(const ArchList& list, const Provenance& provenance, const Gpu& gpu) {
  Coverage best;
  for (const Arch& code : list) keep_better(best, cover(code, provenance, gpu));
  return best;
}

Coverage cover(const GfxList& list, const Gpu& gpu) {
  Coverage best;
  if (gpu.arch.is_nvidia()) return best;
  for (const Gfx& code : list) {
    const Fit fit = gfx_fit(code, gpu.arch.gfx());
    if (fit != Fit::no)
      keep_better(best, {fit == Fit::yes ? Outcome::real : Outcome::unconfirmed, {}});
    if (code.name == "amdgcnspirv") keep_better(best, {Outcome::unconfirmed, {}});
  }
  return best;
}

bool is_preferred(const Arch& a, const Arch& b) {
  const auto rank = [](const Arch& code) {
    return std::tuple(code.real, code.capability, code.suffix == 'a', code.suffix == 'f');
  };
  return rank(a) > rank(b);
}

std::optional<Arch> serving_entry(const ArchList& list, Capability gpu) {
  std::optional<Arch> serving;
  Arch taken;
  for (const Arch& entry : list) {
    Arch code = entry;
    code.real = entry.real && real_fit(entry, gpu, {}) == Fit::yes;
    const bool fits = code.real || (entry.ptx && ptx_fits(entry, gpu));
    if (!fits || (serving && !is_preferred(code, taken))) continue;
    serving = entry;
    taken = code;
  }
  return serving;
}

Targets covered_targets(const ArchList& list, const Targets& targets) {
  Targets covered;
  for (const Target& target : targets) {
    if (may_run(cover(list, {}, target))) covered.push_back(target);
  }
  return covered;
}

}  // namespace gpuprobe::gpu
