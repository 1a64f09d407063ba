// A package of pip's or conda's, installed or in an archive, as its own metadata describes it.
#pragma once

#include <map>

#include "gpu/gpu_arch.hpp"
#include "packages/installer.hpp"

namespace gpuprobe::packages {

struct Dependency {
  std::string name;
  Strings extras;                  ///< Those that it asks of the dependency.
  std::string specifier;           ///< "==2.5.1" or ">=9.3,<10". Empty when any version will do.
  std::string extra;               ///< It is needed only with this extra of the package's own.
  bool depends_on_python = false;  ///< It holds for some releases of Python only.
  bool depends_on_processor = false;
};

struct PackageFile {
  std::string path;  ///< With the package's root.
  Number size;
  std::string hash;
};

struct Package {
  enum class Kind { wheel, conda } kind = Kind::wheel;
  std::string name;  ///< For a wheel, see normal_package_name().
  std::string version;
  std::string root;                ///< The folder or archive that its files are in.
  std::string home;                ///< Packages that can use each other have the same.
  std::vector<PackageFile> files;  ///< Without scripts, headers and other text.
  std::vector<Dependency> dependencies;
  Strings tags;        ///< Of a wheel: "cp312-cp312-manylinux_2_28_x86_64".
  std::string record;  ///< The RECORD of an installed wheel, unless conda has moved its files.
  Installer installer;
  bool in_archive = false;
  bool built_here = false;  ///< It was installed from a folder of sources.
  Version cuda;             ///< The toolkit that built it, where it says.
  bool says_rocm = false;
  /// The other builds of this release that it lists: their toolkits, and the GPUs that they have
  /// code for.
  std::map<Version, std::vector<Capability>> other_builds;
  std::optional<Capability> second_ptxas_from;  ///< Where Triton begins to take ptxas-blackwell.
};

/// Lower case, with a hyphen for each run of '-', '_' and '.'.
std::string normal_package_name(string_view name);
/// "torch 2.16.0".
std::string package_label(const Package& package);

/// Whether it, or its environment, is in `folder`, which ends in a slash.
bool is_installed_below(const Package& package, string_view folder);
/// The command that writes its files anew.
inline std::string reinstall_command(const Package& package) {
  return package.installer.reinstall(package.name, package.version);
}

/// Whether it is named as a shared library or a Python module in machine code is.
bool has_library_name(string_view path);
/// Whether it is named as a fat binary or a single code object is.
bool has_gpu_code_name(string_view path);
/// Whether it is named as Python code, a header or a text is.
bool has_text_name(string_view path);

}  // namespace gpuprobe::packages
