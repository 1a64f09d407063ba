// Which packages are asked about, and what each of them needs in order to run.
#pragma once

#include <map>
#include <unordered_set>
#include "packages/framework_answer.hpp"
#include "packages/frameworks.hpp"
#include "packages/rules/compiler_fit.hpp"
#include "packages/rules/package_needs.hpp"
#include "packages/rules/package_parts.hpp"

namespace gpuprobe::packages {

enum class BuiltFor { cuda, rocm, directml, cpu, other_api };

/// "cuda", "rocm", "directml", "cpu" or "other".
const char* built_for_name(BuiltFor built_for);

struct PackageCheck {
  enum class Role {
    leading,     ///< It counts in the answer.
    supporting,  ///< Another package with GPU code needs it, and may use it on some GPUs only.
    library,     ///< The same, and it holds nothing but NVIDIA's libraries.
  };

  Packages members;  ///< A framework comes in several. The one that gives it its name is first.
  const Framework* framework = nullptr;
  Role role = Role::leading;
  BuiltFor built_for = BuiltFor::cpu;
  Needs needs;
  std::unordered_set<const Package*> needed;  ///< The installed ones among `needs`.
  CodeFiles files;                            ///< Those for which bears_on_package() holds.
  std::vector<Part> parts;                    ///< Its own.
  /// Its first module with GPU code, which is its core if it has one. Of alternatives, the newest
  /// is first.
  CodeFiles main;
  const CodeFile* nvrtc_user = nullptr;  ///< A library of its own that links NVRTC.
  /// What is wrong with the libraries and packages that it needs. An error keeps it from working.
  Findings installation;
  std::vector<Fault> faults;  ///< What else is wrong with it here.
  CompilerFit compilers;
  std::optional<FrameworkAnswer> answer;

  [[nodiscard]] const Package& package() const { return *members.front(); }
  /// The library that the loader is followed through. Null when there is none.
  [[nodiscard]] const CodeFile* entry() const { return main.empty() ? nvrtc_user : main[0]; }
};

/// Whether a file of an installed package has GPU code, makes it at run time, or is damaged.
bool bears_on_package(const DeviceCode& code);

/// Whether it is a package that compiles all its kernels at run time, and links no compiler.
bool is_kernel_compiler(string_view package);

/// Such files, for each package of which any binary file was read.
using PackageFiles = std::map<const Package*, CodeFiles>;

/// Whether the user has named a package, which then answers for itself.
using IsNamed = std::function<bool(const PackageCheck& package)>;

/// One for each framework, each package with GPU code, and each archive; frameworks first.
std::vector<PackageCheck> describe_packages(const Packages& all, const PackageFiles& files,
                                            const IsNamed& is_named);

/// The package with all that it needs among `all`. Where `wants_gpu`, a framework's CPU build is a
/// fault.
Software software_of(const PackageCheck& check, const std::vector<PackageCheck>& all,
                     bool wants_gpu);

/// Whether it is a framework with no GPU code at all.
bool is_cpu_build(const PackageCheck& check);

/// Whether it was asked, and has computed on a GPU.
bool has_computed(const PackageCheck& check);

bool has_member(const PackageCheck& check, const Package* package);

/// Whether `check` needs it, directly or not.
bool needs_package(const PackageCheck& check, const Package* package);

/// Null when it needs none.
const Package* needed_torch(const PackageCheck& check);

/// Whether it is one of the wheels with nothing but a library of NVIDIA's.
bool is_library_wheel(const PackageCheck& check);

/// The command that writes its files anew.
std::string reinstall_command(const PackageCheck& check);

/// The toolkit that built it, as well as that is known.
Version packages_toolkit(const PackageCheck& package);

}  // namespace gpuprobe::packages
