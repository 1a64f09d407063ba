#include "gpu/rules/acceptance.hpp"

namespace gpuprobe::gpu {

ExitStatus acceptance(Verdict verdict, Occasion occasion, bool allow_partial) {
  switch (verdict) {
    case Verdict::fails: return exit_no;
    case Verdict::unknown: return occasion == Occasion::report ? exit_cannot_tell : exit_yes;
    case Verdict::partial:
      if (allow_partial || occasion == Occasion::start) return exit_yes;
      return occasion == Occasion::report ? exit_cannot_tell : exit_no;
    case Verdict::runs:
    case Verdict::jit:
    case Verdict::no_gpu_code: break;
  }
  return exit_yes;
}

bool may_run(Verdict verdict) { return acceptance(verdict, Occasion::start) == exit_yes; }

bool surely_runs(Verdict verdict) { return verdict == Verdict::runs || verdict == Verdict::jit; }

Verdict worse_verdict(Verdict a, Verdict b) {
  for (const Verdict verdict :
       {Verdict::fails, Verdict::unknown, Verdict::partial, Verdict::jit, Verdict::runs}) {
    if (a == verdict || b == verdict) return verdict;
  }
  return Verdict::no_gpu_code;
}

}  // namespace gpuprobe::gpu
