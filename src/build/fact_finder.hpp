// Gathers the facts that a request needs, each only once.
#pragma once

#include "base/cache.hpp"
#include "build/facts.hpp"
#include "build/request.hpp"

namespace gpuprobe::build {

/// All that has been gathered so far. The probe keeps it in a file, so that the later questions of
/// one configure ask no driver and no compiler, and read no profile.
struct Gathered {
  struct Software {
    std::string compiler;  ///< As the request named it. A project may name another later.
    CudaToolchain cuda;
    LibraryFacts libraries;
    std::optional<Findings> cudnn_faults;
  };
  struct NamedTargets {
    Strings source;  ///< The text, and the folders that its paths start from.
    TargetReading reading;
  };

  std::optional<Software> software;
  std::optional<HipToolchain> hip;
  std::optional<Machine> machine;
  std::optional<std::vector<Compiler>> other_compilers;
  std::vector<NamedTargets> targets;
};

class FactFinder {
 public:
  /// Keeps nothing beyond its own life.
  FactFinder() = default;
  /// `cache` is for compilers and libraries. The driver is asked in every configure.
  FactFinder(Cache cache, string_view saved);

  Facts facts_for(const Request& request);
  /// Those for the component Libraries: no device, no trial and no targets.
  [[nodiscard]] Facts library_facts_for(const Request& request) const;
  std::vector<Compiler> other_compilers_for(const Request& request, const Compiler& chosen);

  [[nodiscard]] const Cache& cache() const { return cache_; }

  /// What to give the next FactFinder of this configure.
  [[nodiscard]] std::string save() const;

 private:
  const TargetReading& read_targets(const std::string& text, const Request& request,
                                    const Compiler& compiler);
  void gather_gpus(Facts& facts, const Request& request, const Compiler& found);
  HipToolchain hip_for(const Request& request, const Facts& facts);

  Cache cache_;
  Gathered gathered_;
};

}  // namespace gpuprobe::build
