// Which NVIDIA GPUs a build is for.
#pragma once

#include "build/rules/choices.hpp"

namespace gpuprobe::build {

struct CudaTargets {
  Targets targets;
  bool portable = false;  ///< Every GPU, besides `targets`.
  Choice::Source source = Choice::Source::none;
  Strings origins;  ///< For people: "from GPUPROBE_TARGETS", "detected through NVML".
};

/// Whether CUDA gets a list at all: there is a compiler, or the list is wanted without one.
bool plans_for_cuda(const Situation& situation);

/// The named GPUs, the detected ones and the fallback, as far as each applies.
CudaTargets collect_cuda_targets(const Situation& situation, Answer& answer);

inline constexpr const char* drop_native_advice =
    "Take native out of CMAKE_CUDA_ARCHITECTURES, CUDAARCHS or the preset (for now: "
    "-DCMAKE_CUDA_ARCHITECTURES=), so that the GPUs that you named decide.";

}  // namespace gpuprobe::build
