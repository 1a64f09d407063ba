// From a request and the facts to the answer of a configure.
#pragma once

#include "build/answer.hpp"
#include "build/facts.hpp"
#include "build/request.hpp"

namespace gpuprobe::build {

/// Throws Error for bad input.
Answer decide(const Request& request, const Facts& facts);

/// Whether advice would be better if `facts` had the other installed compilers.
bool wants_other_compilers(const Answer& answer);

/// Whether the HIP compiler has to prove itself: something points to HIP, or nothing to CUDA.
/// `facts` has all but that.
bool needs_hip_trial(const Request& request, const Facts& facts);

/// The compiler to plan for: the one that was found, or else the generic one.
Compiler planning_compiler(const Compiler& found);

/// Whether AMD's targets count in features and limits, which ROCm's being installed is not enough
/// for.
bool counts_amd(const Answer& answer);
/// Whether NVIDIA's do. In a build for AMD's GPUs, an nvcc that merely happens to be installed has
/// a list too.
bool counts_nvidia(const Request& request, const Answer& answer);

/// What the header's GPUPROBE_BUILD says.
Build build_of(const Request& request, const Facts& facts, const Answer& answer);

}  // namespace gpuprobe::build
