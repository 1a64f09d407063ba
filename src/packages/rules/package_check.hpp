// Whether a package's code runs on each GPU. Its main library decides, with the frameworks and the
// essential libraries that it needs.
#pragma once

#include "binary/rules/file_check.hpp"
#include "packages/frameworks.hpp"
#include "packages/rules/package_needs.hpp"

namespace gpuprobe::packages {

enum class BuiltFor { cuda, rocm, directml, cpu };

/// "cuda", "rocm", "directml" or "cpu".
const char* built_for_name(BuiltFor built_for);

struct PackageOnGpu {
  const FileCheck* file = nullptr;  ///< That decides. Null when the package has no GPU code.
  Judgement judgement;              ///< That file's.
  /// The package that it needs and that fails there, where that is the cause to name.
  std::optional<std::size_t> failing_need;
};

struct PackageCheck {
  enum class Role {
    leading,     ///< It counts in the answer.
    supporting,  ///< Another package with GPU code needs it, and may use it on some GPUs only.
    library,     ///< The same, and it holds nothing but NVIDIA's libraries.
  };

  Packages parts;  ///< The one that gives it its name comes first.
  const Framework* framework = nullptr;
  Role role = Role::leading;
  BuiltFor built_for = BuiltFor::cpu;
  Needs needs;
  std::vector<const FileCheck*> files;  ///< Those with GPU code or damage.
  /// The main library, or its alternatives of which one loads. The first is the newest.
  std::vector<const FileCheck*> main;
  std::vector<PackageOnGpu> gpus;  ///< One for each target.
  Findings faults;                 ///< What keeps it from working, whatever the GPU.

  [[nodiscard]] const Package& package() const { return *parts.front(); }
};

/// The files with GPU code or damage, for each package of which any binary file was read.
using PackageFiles = std::map<const Package*, std::vector<const FileCheck*>>;

/// One for each framework, each package with GPU code, and each archive; frameworks first.
std::vector<PackageCheck> judge_packages(const Packages& all, const PackageFiles& files,
                                         const Targets& targets);

Verdict package_verdict(const PackageCheck& package, std::size_t target);
/// The worst over the targets.
Verdict package_verdict(const PackageCheck& package);
/// Whether `package` is among the parts of `check`.
bool has_part(const PackageCheck& check, const Package* package);
/// Whether `check` needs it, directly or not.
bool needs_package(const PackageCheck& check, const Package* package);
/// The toolkit that built it, as well as that is known.
Version packages_toolkit(const PackageCheck& package);

}  // namespace gpuprobe::packages
