// What the search for cuDNN, NCCL and TensorRT has found.
#pragma once

#include "base/finding.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

struct LibraryFacts {
  Libraries found;
  Version nccl_toolkit;  ///< That NCCL was built with.
  std::string tensorrt_onnxparser;
  std::string tensorrt_plugin;
  Strings cudnn_archives;      ///< Static cuDNN's parts.
  Strings cudnn_dependencies;  ///< The toolkit's static libraries that those need.
  /// Headers that must not be reached through their own folder, because that has another toolkit's
  /// headers too, or because the toolkit has another copy of them.
  Strings headers_to_set_apart;
  Findings findings;
};

}  // namespace gpuprobe::toolchain
