// What a configure has found out, before anything is decided.
#pragma once

#include "model/compiler.hpp"
#include "model/finding.hpp"
#include "model/target.hpp"

namespace gpuprobe::detail {

/// What came of reading a list of targets, with the profiles that it names.
struct TargetReading {
  TargetSet set;
  Findings findings;
  std::optional<Finding> failure;  ///< Why it could not be read.
};

struct LibraryFacts {
  Libraries found;
  Strings cudnn_archives;      ///< Static cuDNN's parts.
  Strings cudnn_dependencies;  ///< The toolkit's static libraries that those need.
  /// Headers that must not be reached through their own folder, because that has another toolkit's
  /// headers too, or because the toolkit has another copy of them.
  Strings headers_to_set_apart;
  Findings findings;
};

/// A library as the loader finds it, which need not be what the build found.
struct LoadedLibrary {
  Library library;  ///< Its path is empty when it does not load.
  Findings faults;  ///< It crashed or hung, or its parts come from two installs.
};

struct Facts {
  CudaToolchain cuda;
  HipToolchain hip;
  LibraryFacts libraries;
  Findings cudnn_faults;  ///< Looked for only if the project uses it.
  TargetReading targets;
  TargetReading fallback;
  std::optional<Machine> machine;  ///< This one. Profiles and cross builds leave it out.
  Strings cpu_features;            ///< This machine's, if the request wants them.
  /// The other nvccs that are installed. They are asked only when the chosen one falls short.
  std::vector<Compiler> other_compilers;
};

}  // namespace gpuprobe::detail
