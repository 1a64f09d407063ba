// What a package asks for, directly and through others, and how to install that.
#pragma once

#include "packages/package.hpp"

namespace gpuprobe::packages {

using Packages = std::vector<const Package*>;

struct Need {
  const Dependency* dependency = nullptr;
  const Package* wanted_by = nullptr;
  const Package* installed = nullptr;  ///< Null when it is not.
  /// For a need that comes only with an extra: that extra, and the package whose it is.
  std::string extra;
  const Package* extra_of = nullptr;
};

using Needs = std::vector<Need>;

/// The direct ones come first. Of the extras of `parts`, only those for NVIDIA's libraries count.
Needs needs_of(const Packages& parts, const Packages& all);
/// The first that stands for a library such as "cudnn". Null when there is none.
const Need* need_for_library(const Needs& needs, string_view library);

/// pip install "nvidia-cudnn-cu13==9.28.1.4", or the like for an extra or for conda.
std::string install_command(const Need& need);
/// The command that writes a package's files anew, and leaves the others alone.
std::string reinstall_command(const Package& package);

}  // namespace gpuprobe::packages
