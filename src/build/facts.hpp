// What a configure has found out, before anything is decided.
#pragma once

#include "base/finding.hpp"
#include "build/module.hpp"
#include "gpu/target.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/library_facts.hpp"

namespace gpuprobe::build {

/// What came of reading a list of targets, with the profiles that it names.
struct TargetReading {
  TargetSet set;
  Findings findings;
  std::optional<Finding> failure;  ///< Why it could not be read.
};

struct Facts {
  CudaToolchain cuda;
  HipToolchain hip;
  LibraryFacts libraries;
  Findings cudnn_faults;  ///< Looked for only if the project uses it.
  TargetReading targets;
  TargetReading fallback;
  TargetReading avoided;
  std::optional<Machine> machine;  ///< This one. Profiles and cross builds leave it out.
  Strings cpu_features;            ///< This machine's, if the request wants them.
  /// The other nvccs that are installed. They are asked only when the chosen one falls short.
  std::vector<Compiler> other_compilers;
};

}  // namespace gpuprobe::build
