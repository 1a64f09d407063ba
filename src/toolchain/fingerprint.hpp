// What the result of a compilation depends on, as the compiler itself reports it: the steps that it
// would run, who its host compiler is, and the preprocessed text.
#pragma once

#include "base/text.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

struct Compilation {
  Strings command;  ///< The compiler and its flags, without what says how far it goes.
  std::string source;
  std::string scratch = {};  ///< A folder in the source's path whose name does not matter.
  bool is_clang = false;
  bool host_is_gcc = false;
  bool with_host_code = false;
  Strings tools = {};  ///< Files that take part, and do not say which version they are.

  /// The flags that compile it. The device's half reads every header and runs the host compiler
  /// too, in a third of the time.
  [[nodiscard]] Strings how_far() const {
    if (with_host_code) return {"-c"};
    return is_clang ? Strings{"--cuda-device-only", "-c"} : Strings{"-fatbin"};
  }
};

struct Fingerprint {
  std::string digest;  ///< Empty when the source cannot be preprocessed.
  Strings files;       ///< That the preprocessor has read, as far as it came.
};

/// One for each compilation. They are taken side by side.
std::vector<Fingerprint> take_fingerprints(const std::vector<Compilation>& compilations);

/// The files in the line markers of preprocessed text, each once.
Strings files_in_line_markers(string_view text);

}  // namespace gpuprobe::toolchain
