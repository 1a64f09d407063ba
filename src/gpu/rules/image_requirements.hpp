// The variables NVIDIA_REQUIRE_*, by which NVIDIA's container runtime refuses to start an image.
#pragma once

#include "gpu/gpu.hpp"

namespace gpuprobe::gpu {

/// As the runtime spells it: "geforce", "tesla". Empty where the GPU's name does not tell.
std::string brand_of(const Gpu& gpu);

struct Refusal {
  bool is_certain = true;  ///< Otherwise it depends on the brand, or on the driver's full version.
  std::string variable;
  std::string demand;  ///< Its first alternative, or the term that is malformed.
  bool is_malformed = false;
};

/// `environment` has entries NAME=value. A driver that is unknown is taken to be new enough.
std::optional<Refusal> find_refusal(const Strings& environment, const Gpu& gpu);

/// "NVIDIA_REQUIRE_CUDA asks for cuda>=13.2, which driver 580 (CUDA 13.0) does not meet".
std::string describe_refusal(const Refusal& refusal, const Gpu& gpu);
std::string advice_for_refusal(const Refusal& refusal);

/// For a build in an image with `environment`: the recorded machines among `gpus` that refuse it.
Findings check_image_requirements(const Strings& environment, const Gpus& gpus);

}  // namespace gpuprobe::gpu
