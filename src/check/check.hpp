// Reads what `gpuprobe check` is given, and has it judged.
#pragma once

#include "base/timeout.hpp"
#include "check/binary_files.hpp"
#include "check/rules/check_answer.hpp"

namespace gpuprobe::check {

struct CheckRequest {
  Strings paths;
  Targets targets;
  std::optional<Driver> driver;  ///< The targets have it already.
  bool for_this_machine = false;
  bool dependencies = false;
  bool require_gpu_code = false;
  bool look_at_kernels = true;
  Isolation isolation;
};

/// The report points into `packages`.
CheckReport run_check(const CheckRequest& request, PackageIndex& packages,
                      const BinaryFileFinder::Announce& announce);

}  // namespace gpuprobe::check
