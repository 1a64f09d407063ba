// Which packages are asked about, and what each of them needs in order to run.
#pragma once

#include <map>
#include <set>
#include "packages/frameworks.hpp"
#include "packages/rules/package_needs.hpp"
#include "packages/rules/package_parts.hpp"

namespace gpuprobe::packages {

enum class BuiltFor { cuda, rocm, directml, cpu };

/// "cuda", "rocm", "directml" or "cpu".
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
  CodeFiles files;          ///< Those with GPU code or damage.
  std::vector<Part> parts;  ///< Its own.
  /// Its first module with GPU code, which is its core if it has one. Of alternatives, the newest
  /// is first.
  CodeFiles main;
  Findings
      installation;  ///< What is wrong with it as it is installed. An error keeps it from working.

  [[nodiscard]] const Package& package() const { return *members.front(); }
};

/// The files with GPU code or damage, for each package of which any binary file was read.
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

bool has_member(const PackageCheck& check, const Package* package);

/// Whether `check` needs it, directly or not.
bool needs_package(const PackageCheck& check, const Package* package);

/// The toolkit that built it, as well as that is known.
Version packages_toolkit(const PackageCheck& package);

}  // namespace gpuprobe::packages
