// Reads what `gpuprobe check` is given, and has it assessed.
#pragma once

#include "base/timeout.hpp"
#include "check/binary_files.hpp"
#include "check/rules/check_report.hpp"
#include "images/mounted_image.hpp"

namespace gpuprobe::check {

struct CheckRequest {
  Strings paths;
  Destinations destinations;
  Occasion occasion;
  bool dependencies = false;  ///< The whole loader counts, as it always does for this machine.
  bool require_gpu_code = false;
  Isolation isolation;
  /// For a caller that reads the kernels of what was named anyway, in all code that it holds. It
  /// takes the place of look_at_own_kernels().
  std::function<std::optional<Finding>(CodeFile& file, const std::string& path)> read_kernels;
};

/// The report points into `packages`.
CheckReport run_check(const CheckRequest& request, PackageIndex& packages,
                      const BinaryFileFinder::Announce& announce);

/// The same for the one image in `request.paths`.
CheckReport run_image_check(CheckRequest request, const std::string& platform,
                            PackageIndex& packages, const BinaryFileFinder::Announce& announce);

/// The platform that --platform names, or else that of `hosts`.
PlatformChoice platform_for(const std::string& named, const Hosts& hosts);

}  // namespace gpuprobe::check
