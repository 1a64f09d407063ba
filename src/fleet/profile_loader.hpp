// Reads profiles from files and folders.
#pragma once

#include <set>
#include <unordered_map>

#include "fleet/profile.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::fleet {

class ProfileLoader final : MachineSink {
 public:
  /// What becomes of a file in a folder that is named as a profile and cannot be read.
  enum class BadFiles { refused, counted_as_broken };

  ProfileLoader(TargetSet& set, BadFiles bad_files) : set_(set), bad_files_(bad_files) {}

  /// Adds the machines of a file or folder to the set. Throws Error.
  void load(const std::string& path);
  /// About lines that were not read and names that were cut short.
  [[nodiscard]] Findings findings_about_files() const;
  /// About machines that are broken or have no GPU. An error for a profile that could not be read.
  [[nodiscard]] Findings findings_about_machines() const;

 private:
  void load_folder(const std::string& folder, const std::string& prefix);
  void load_found(const std::string& path, const std::string& name);
  void load_file(const std::string& path, const std::string& name, bool expected);
  void take(const Machine& machine, string_view label, Scheduler scheduler) override;
  std::string unique_name(string_view label, Scheduler scheduler);
  void count_gpus_of(const Machine& machine, const std::string& name);

  TargetSet& set_;
  BadFiles bad_files_;
  std::string root_;
  std::set<std::string> folders_;
  std::unordered_map<std::string, int> names_;
  std::string bytes_;
  std::string file_;
  std::optional<Finding>
      bad_file_;  ///< The first that was counted as broken in place of being refused.
  Findings unread_lines_;
  Strings passed_over_;  ///< Files that gave no report, and may have been meant to.
  Strings cut_names_;
  Strings unknown_gpus_;
};

}  // namespace gpuprobe::fleet
