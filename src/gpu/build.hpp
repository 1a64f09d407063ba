#pragma once

#include <gpuprobe/build.hpp>

#include "base/text.hpp"
#include "gpu/module.hpp"

namespace gpuprobe::gpu {

/// A requirement that is a version, under its keyword in gpuprobe_require().
struct VersionRequirement {
  const char* keyword;
  const char* example;
  Version Requirements::*member;
};

inline constexpr VersionRequirement version_requirements[] = {
    {"COMPUTE_CAPABILITY", "8.0", &Requirements::compute_capability},
    {"CUDA", "12.4", &Requirements::cuda},
    {"DRIVER", "550.54", &Requirements::driver},
    {"CUDNN", "9.1", &Requirements::cudnn},
    {"NCCL", "2.20", &Requirements::nccl},
    {"TENSORRT", "10.3", &Requirements::tensorrt},
};

/// What Build::parse() reads: words of the form key=value.
std::string build_text(const Build& build);

}  // namespace gpuprobe::gpu
