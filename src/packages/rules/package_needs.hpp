// What a package asks for, directly and through others, and how to install that.
#pragma once

#include <unordered_map>

#include "packages/package.hpp"

namespace gpuprobe::packages {

using Packages = std::vector<const Package*>;

struct Need {
  const Dependency* dependency = nullptr;
  const Package* wanted_by = nullptr;
  const Package* installed = nullptr;  ///< Null when it is not.
  /// For a need that comes only with an extra: that extra, and the package whose it is.
  string_view extra;
  const Package* extra_of = nullptr;
};

using Needs = std::vector<Need>;

/// Which package meets each dependency of each other one.
class DependencyGraph {
 public:
  explicit DependencyGraph(const Packages& all);

  /// All direct ones, and then those further off that have libraries or are NVIDIA's. Of the extras
  /// of `parts`, only those for NVIDIA's libraries count.
  [[nodiscard]] Needs needs_of(const Packages& parts) const;

 private:
  struct Node {
    const Package* package = nullptr;
    bool matters = false;
    std::vector<const Node*> meeting;  ///< For each dependency. Null when it is not installed.
  };

  std::vector<Node> nodes_;
  std::unordered_map<const Package*, const Node*> places_;
};

/// The first that stands for a library such as "cudnn". Null when there is none.
const Need* need_for_library(const Needs& needs, string_view library);

/// The command that installs it, or the extra that it comes with.
std::string install_command(const Need& need);
/// The same, or where the right release is installed, the command that writes its files anew.
std::string restore_command(const Need& need);

}  // namespace gpuprobe::packages
