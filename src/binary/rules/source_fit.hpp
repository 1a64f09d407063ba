// How the fat binary of one source file fits one GPU.
#pragma once

#include "binary/device_code.hpp"
#include "binary/rules/obstacle.hpp"

namespace gpuprobe::binary {

struct SourceFit {
  Coverage coverage;
  Obstacle obstacle = Obstacle::coverage;  ///< Where it says more than `coverage`.
};

/// `source` is one of the fat binaries of `code`, and for the vendor of `host`.
SourceFit fit_source(const DeviceCode& code, const FatBinary& source, const Host& host);

}  // namespace gpuprobe::binary
