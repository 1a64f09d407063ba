// What `doctor` says about the GPU packages of a Python environment.
#pragma once

#include <gpuprobe/results.hpp>

#include "packages/rules/package_faults.hpp"

namespace gpuprobe::packages {

struct FrameworkRow {
  std::string name;
  std::string version;
  BuiltFor built_for = BuiltFor::cpu;
  bool ok = false;  ///< It will use a GPU of this machine.
  Severity worst = Severity::note;
  std::string summary;
  std::string
      reason;  ///< What keeps it from some GPU, or may: "torch 2.16.0 needs driver 580 or newer".
  std::vector<LoadedPackageLibrary> libraries;
};

struct FrameworkFacts {
  Packages all;
  std::vector<PackageCheck> packages;
  std::vector<PackageLoading> loadings;  ///< One for each of `packages`.
  Targets gpus;                          ///< That they were judged against.
};

/// A row for each package in `names`, or without names for each that counts. Adds their findings to
/// `diagnosis`, and takes back its `ok` when one that is built for GPUs, or was named, cannot use
/// any.
std::vector<FrameworkRow> diagnose_frameworks(const FrameworkFacts& facts, const Strings& names,
                                              Diagnosis& diagnosis);
/// Whether `name`, as a user typed it, means this package.
bool is_called(const PackageCheck& package, const std::string& name);

}  // namespace gpuprobe::packages
