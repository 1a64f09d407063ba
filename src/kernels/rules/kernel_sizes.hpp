// What each architecture costs in a file, and which could go.
#pragma once

#include "kernels/kernel.hpp"

namespace gpuprobe::kernels {

struct ArchitectureSize {
  std::string object;  ///< "sm_89".
  std::int64_t stored = 0;
  std::int64_t plain = 0;
  /// The stored bytes whose code is that of the code object which the GPU would take in their
  /// place.
  std::int64_t identical = 0;
  Strings same_as;  ///< Those code objects.
};

/// Adds the sizes of a file whose code objects were all opened, and keeps `sizes` in ascending
/// order.
void add_sizes(std::vector<ArchitectureSize>& sizes, const FileKernels& units);

}  // namespace gpuprobe::kernels
