// cuDNN loads its parts on first use. They are large, so we only work out where they would be from.
#pragma once

#include "base/finding.hpp"
#include "loader/module.hpp"

namespace gpuprobe::loader {

/// `cudnn-mismatch` for the first part that would come from another install: an error when that is
/// surely of another release.
std::optional<Finding> find_stray_cudnn_part(const Library& cudnn);

}  // namespace gpuprobe::loader
