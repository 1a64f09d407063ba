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
};

/// The names of the libraries that a framework opens after it has been imported: "libcudnn.so.9".
Strings libraries_opened_by_name(const PackageCheck& check);

Findings explain_loading(const PackageCheck& check, const PackageLoading& loading,
                         const Gpus& gpus);

}  // namespace gpuprobe::packages
