// Reads the packages of a Python environment for `doctor`, and on request asks its frameworks.
#pragma once

#include "base/timeout.hpp"
#include "check/module.hpp"
#include "packages/environment.hpp"
#include "packages/package_index.hpp"
#include "packages/rules/framework_diagnosis.hpp"

namespace gpuprobe::check {

class FrameworkSurvey {
 public:
  /// Packages in `names` are followed through the loader even where they only serve others.
  FrameworkSurvey(const PythonEnvironment& environment, const Strings& names, const Hosts& hosts,
                  const Isolation& isolation);
  FrameworkSurvey(const FrameworkSurvey&) = delete;
  FrameworkSurvey& operator=(const FrameworkSurvey&) = delete;

  using Announce = std::function<void(const std::string& package)>;
  /// Imports each framework that has a row and each package in `names`, one after the other, since
  /// a GPU may allow one process only. `announce` hears of it until it has answered.
  void ask_frameworks(const PythonEnvironment& environment, const Strings& names, double timeout,
                      const Announce& announce);

  /// They hold for each package.
  void add_faults(const std::vector<Fault>& faults);

  [[nodiscard]] const FrameworkFacts& facts() const { return facts_; }
  /// Whether a package brings GPU code of its own, so that the system's toolkit is beside the
  /// point.
  [[nodiscard]] bool has_gpu_framework() const;

 private:
  void read_libraries(const Package& package, PackageFiles& files);

  PackageIndex index_;
  std::deque<CodeFile> files_;
  FrameworkFacts facts_;
  bool has_usable_gpu_;
};

}  // namespace gpuprobe::check
