// Profiles: what `gpuprobe --json`, nvidia-smi, Slurm or kubectl says about machines.
// docs/profiles.md
#pragma once

#include <gpuprobe/machine.hpp>

#include "base/finding.hpp"
#include "fleet/module.hpp"
#include "gpu/target.hpp"

namespace gpuprobe::fleet {

inline constexpr std::size_t max_profile_size = std::size_t{16} << 20U;

/// Whether a file's name says that it is a profile.
inline bool has_profile_extension(string_view name) {
  return ends_with(lower(name), ".json") || ends_with(lower(name), ".csv");
}

/// "node1.example.com" for that name with or without an ending such as ".csv".
string_view without_report_extension(string_view name);

/// Takes machines one at a time, so that a fleet needs the memory of one.
class MachineSink {
 public:
  /// `label` is what the file calls the machine, if anything: an srun task, or a host. A machine of
  /// which there is only an error message has that as its finding.
  virtual void take(const Machine& machine, string_view label, Scheduler scheduler) = 0;

 protected:
  ~MachineSink() = default;
};

struct ProfileReading {
  int machines = 0;
  Findings unread_lines;  ///< Those that are neither a report nor decoration, or are missing.
};

/// Reads every report in a file's bytes. Throws Error with `name`, the position and the cause.
ProfileReading read_reports(string_view bytes, string_view name, MachineSink& sink);
/// Whether a file that is not named as a profile is empty, as when ssh failed, and is no log.
bool is_empty_report(string_view bytes, string_view name);
/// Whether a file in a folder that gave no report may still stand for machines with GPUs.
bool may_have_lost_gpus(string_view bytes, string_view name);
/// A quick look at a file that is not named as a profile: false for scripts, notes and most logs.
bool may_hold_reports(string_view bytes, string_view name);

}  // namespace gpuprobe::fleet
