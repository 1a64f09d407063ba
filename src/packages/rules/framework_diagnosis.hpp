// What `doctor` says about the GPU packages of a Python environment.
#pragma once

#include <gpuprobe/results.hpp>

#include "packages/rules/package_faults.hpp"

namespace gpuprobe::packages {

struct FrameworkRow {
  std::string name;
  std::string version;
  BuiltFor built_for = BuiltFor::cpu;
  Verdict verdict = Verdict::no_gpu_code;  ///< On the GPU that suits it best.
  ExitStatus status = exit_yes;
  bool ok = false;  ///< It will use a GPU of this machine.
  Severity worst = Severity::note;
  Strings without;  ///< The files that are left out on that GPU, or some of whose kernels are.
  std::string summary;
  std::string
      reason;  ///< What keeps it from some GPU, or may: "torch 2.16.0 needs driver 580 or newer".
  std::vector<LoadedPackageLibrary> libraries;
  std::optional<FrameworkAnswer> answer;  ///< Empty when only its files were read.
};

struct FrameworkFacts {
  Packages all;
  std::vector<PackageCheck> packages;
  std::vector<PackageLoading> loadings;  ///< One for each of `packages`.
  Hosts hosts;                           ///< This machine's.
};

/// Whether the package gets a row, where the user has asked about `names`.
bool has_row(const PackageCheck& package, const Strings& names);

/// A row for each package in `names`, or without names for each that counts. Adds what is wrong
/// with them to `findings`.
std::vector<FrameworkRow> diagnose_frameworks(const FrameworkFacts& facts, const Strings& names,
                                              const Machine& machine, Findings& findings);

/// Whether `name`, as a user typed it, means this package.
bool is_called(const PackageCheck& package, const std::string& name);

}  // namespace gpuprobe::packages
