#pragma once

#include <gpuprobe/results.hpp>

#include "inventory/query.hpp"

namespace gpuprobe::inventory {

/// Who uses NVIDIA's and AMD's GPUs, once or again and again.
class ProcessWatch {
 public:
  ProcessWatch(int interval_ms, const Isolation& isolation);
  /// Waits for the next sample. A process's device has only what identifies it.
  Processes next();
  /// Whether NVML has failed and CUDA does not work either, so that no new process can use it.
  [[nodiscard]] bool cuda_out_of_reach() const { return cuda_out_of_reach_.value_or(false); }

 private:
  Query query_;
  Isolation isolation_;
  std::optional<bool> cuda_out_of_reach_;  ///< Asked only when NVML fails.
  double interval_;
  Sample sample_;
};

/// All that `machine` knows of a process's device.
Device described_in(const Machine& machine, const Device& device);

/// Whether `process` is `root` or descends from it.
bool descends_from(std::int64_t process, std::int64_t root);

/// Fills in its user, command and age.
void add_process_facts(Process& process);

}  // namespace gpuprobe::inventory
