// Compiles a user's source for several architectures, side by side. Each result is cached under the
// fingerprint of its compilation.
#pragma once

#include "base/cache.hpp"
#include "base/os/command.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/fingerprint.hpp"
#include "toolchain/request.hpp"

namespace gpuprobe::toolchain {

struct SourceResult {
  bool compiled = true;
  std::string log;  ///< The command that failed, and its output.
  Strings files;    ///< What it read.
};

class SourceTrial {
 public:
  SourceTrial(SourceCheck source, Compiler compiler, CudaRequest request, Cache cache);

  enum class Extent { device_code, everything };
  /// One result for each entry. It has compiled if it did so in every configuration.
  [[nodiscard]] std::vector<SourceResult> run(const ArchList& entries, Extent extent) const;

 private:
  [[nodiscard]] Compilation compilation_for(const Arch& entry, const Strings& flags,
                                            Extent extent) const;
  /// The log of each that fails, and nothing for the others.
  [[nodiscard]] Strings compile(const std::vector<Compilation>& compilations,
                                const std::vector<Fingerprint>& fingerprints) const;

  SourceCheck source_;
  Compiler compiler_;
  CudaRequest request_;
  Cache cache_;
  ScratchFolder folder_;
};

}  // namespace gpuprobe::toolchain
