// Which code runs on which GPU. The planner, `gpuprobe check` and verify() all ask here.
#pragma once

#include "base/finding.hpp"
#include "gpu/build.hpp"
#include "gpu/host.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::gpu {

enum class Fit { no, unconfirmed, yes };

/// Whether machine code built for `code` runs on a GPU. `toolkit` may be unknown.
Fit real_fit(const Arch& code, Capability gpu, const Version& toolkit);
/// Whether PTX written for `code` can be compiled for a GPU, by a driver that is new enough.
bool ptx_fits(const Arch& code, Capability gpu);
/// Whether an AMD code object ("gfx90a:xnack-", "gfx11-generic") runs on a GPU.
Fit gfx_fit(const Gfx& code, const Gfx& gpu);

/// How code is compressed. Older drivers do not read the later forms.
enum class Packing { plain_or_lz4, zstd, concatenated };

/// What code asks of the driver.
struct Provenance {
  Version toolkit;
  Version ptx_needs;  ///< The first CUDA version whose driver reads its PTX.
  Packing packing = Packing::plain_or_lz4;
};

Provenance provenance_of(const Version& toolkit);
struct Coverage {
  /// Best first.
  enum class Outcome {
    real,
    jit,
    unconfirmed,
    compression,
    driver_too_old,
    ptx_too_new,
    no_ptx_compiler,
    jit_disabled,
    jit_forced,
    no_image,
  } outcome = Outcome::no_image;
  Version needs;  ///< The CUDA version that the driver falls short of.
};

/// Whether all of the code is known to run.
inline bool surely_runs(Verdict verdict) {
  return verdict == Verdict::runs || verdict == Verdict::jit;
}

/// The verdict that decides when two hold at once.
Verdict worse_verdict(Verdict a, Verdict b);

Verdict verdict_of(const Coverage& coverage);
/// Whether it is not known to fail.
bool may_run(const Coverage& coverage);
void keep_better(Coverage& best, const Coverage& other);

Coverage cover(const Arch& code, const Provenance& provenance, const Gpu& gpu,
               const JitRules& jit = {});
Coverage cover(const ArchList& list, const Provenance& provenance, const Gpu& gpu);
Coverage cover(const GfxList& list, const Gpu& gpu);

/// Whether the driver would rather take `a` than `b`, when both fit: machine code before PTX, then
/// the nearest architecture, then the narrowest suffix.
bool is_preferred(const Arch& a, const Arch& b);

/// The entry whose code `gpu` would surely run.
std::optional<Arch> serving_entry(const ArchList& list, Capability gpu);

/// Those on which `list` does not fail, whatever their drivers.
Targets covered_targets(const ArchList& list, const Targets& targets);

/// The first CUDA version whose driver reads code that is packed so. Empty when every driver does.
Version first_cuda_reading(Packing packing);

}  // namespace gpuprobe::gpu
