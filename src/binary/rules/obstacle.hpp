#pragma once

#include "binary/module.hpp"
#include "gpu/rules/coverage.hpp"

namespace gpuprobe::binary {

/// What keeps code from surely running on a GPU.
enum class Obstacle {
  // Of a file's code.
  coverage,  ///< The Coverage that goes with it says which.
  other_vendor,
  dropped_by_link,
  hollow_kernels,
  // Of a file's code, and in doubt.
  only_lto,
  awaits_link,
  links_differ,
  inputs_elsewhere,
  single_cubins,
  unreadable_form,
  split_package,
  unjudged_kernels,
  // Of a file.
  damage,
  other_processor,
  library_dropped_gpu,
  // Of the host, whatever the code.
  driver_before_gpu,
  driver_dropped_gpu,
  gpu_unknown_to_driver,
  broken_machine,
  fault,  ///< One of the software's own list.
};

}  // namespace gpuprobe::binary
