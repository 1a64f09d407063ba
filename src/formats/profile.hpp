// Profiles: what `gpuprobe --json` or nvidia-smi's CSV says about a machine. docs/profiles.md
#pragma once

#include "model/text.hpp"

namespace gpuprobe::detail {

inline constexpr int profile_schema = 1;
inline constexpr std::size_t max_profile_size = std::size_t{16} << 20U;

/// Whether a file's name says that it is a profile.
inline bool has_profile_extension(string_view name) {
  return ends_with(lower(name), ".json") || ends_with(lower(name), ".csv");
}

/// Takes machines one at a time, so that a fleet needs the memory of one.
class MachineSink {
 public:
  /// `label` is the report's srun or pdsh label, if it had one.
  virtual void take(const Machine& machine, string_view label) = 0;

 protected:
  ~MachineSink() = default;
};

/// Reads every report in a file's bytes, and returns how many there were. Throws Error with `name`,
/// the position and the cause.
int read_reports(string_view bytes, string_view name, MachineSink& sink);

struct ReportTally {
  int reports = 0;
  int failures = 0;  ///< Lines in which nvidia-smi says that it has failed.
};

// These read text without labels, and throw SyntaxError. What lies between JSON reports is read as
// CSV.
void read_json_reports(string_view text, string_view label, MachineSink& sink, ReportTally& tally);
void read_csv_reports(string_view text, string_view label, MachineSink& sink, ReportTally& tally);

/// Sets the architecture from the device's name. Returns why it could not; empty on success.
std::string identify_by_name(Device& device);
/// Appends to a machine, or throws SyntaxError at `where` if that would pass the limit.
void add_reported_device(Machine& machine, const Device& device, const char* where);

}  // namespace gpuprobe::detail
