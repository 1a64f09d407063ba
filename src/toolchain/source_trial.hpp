// Compiles a user's source for several architectures, side by side. Each result is cached against
// the source, the files that it includes, the flags and the compiler.
#pragma once

#include "base/cache.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

struct SourceResult {
  bool compiled = false;
  std::string log;  ///< The command and its output.
  Strings files;    ///< What it read, or looked for in vain.
};

class SourceTrial {
 public:
  SourceTrial(SourceCheck source, Compiler compiler, CudaRequest request, Cache cache);

  /// The device's half takes a third of the time of the whole.
  enum class Extent { device_code, everything };
  /// One result for each entry.
  [[nodiscard]] std::vector<SourceResult> run(const ArchList& entries, Extent extent) const;

 private:
  [[nodiscard]] Strings command_for(const Arch& entry, Extent extent) const;

  [[nodiscard]] Strings files_read(const Strings& command, const std::string& source,
                                   const std::string& dependency_file, string_view output) const;

  SourceCheck source_;
  Compiler compiler_;
  CudaRequest request_;
  Cache cache_;
};

}  // namespace gpuprobe::toolchain
