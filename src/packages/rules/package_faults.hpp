// Whether a package's main library loads, and gets the versions that it was built for.
#pragma once

#include "loader/rules/symbols.hpp"
#include "packages/rules/package_check.hpp"

namespace gpuprobe::packages {

/// One of NVIDIA's libraries that a package would load.
struct LoadedPackageLibrary {
  std::string library;  ///< "cudnn".
  FoundLibrary found;
  Version version;
  const Package* owner = nullptr;
};

struct PackageLoading {
  LoadOrder order;
  std::vector<SymbolFault> faults;
  std::vector<LoadedPackageLibrary> libraries;
  Strings
      other_versions;  ///< Of the libraries that are missing, as far as the environment has any.
  const Package* linked_framework = nullptr;  ///< Whose libraries the main one links.
  Strings installed_frameworks;  ///< By their modules, whatever they were installed as.
  bool needs_preload = false;    ///< A library is in a wheel where the loader does not look.
  /// The paths of the missing libraries that are installed where the package does not look.
  std::map<std::string, std::string> out_of_reach;
  /// Libraries that the core names, so that it may open them, and that are not there.
  Strings named_and_missing;
  Strings missing_cudnn_parts;
  bool has_other_string_abi = false;  ///< Than the framework that it links.
};

/// The names of the libraries that a framework opens after it has been imported: "libcudnn.so.9".
Strings libraries_opened_by_name(const PackageCheck& check);

/// About libraries that are opened only once they are used.
std::vector<Fault> faults_after_loading(const PackageCheck& check, const PackageLoading& loading);

Findings explain_loading(const PackageCheck& check, const PackageLoading& loading,
                         const Gpus& gpus);

}  // namespace gpuprobe::packages
