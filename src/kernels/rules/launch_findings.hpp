// The words for launches that cannot succeed.
#pragma once

#include <map>
#include <set>

#include "kernels/rules/launches.hpp"

namespace gpuprobe::kernels {

/// Gathers the answers for one launch, of any number of kernels and GPUs.
class LaunchFindings {
 public:
  explicit LaunchFindings(const Launch& launch) : launch_(launch) {}

  void judge(const KernelReport& kernel, std::size_t target, const Gpu& gpu);
  /// An error for each of the first obstacles, and a warning for each kind of doubt.
  [[nodiscard]] Findings findings() const;

 private:
  struct Doubted {
    std::set<std::string> kernels;
    Strings gpus;
  };

  Launch launch_;
  Findings failures_;
  std::int64_t further_failures_ = 0;
  std::map<LaunchFit::Doubt, Doubted> doubts_;
};

/// "104 bytes of stores and 96 of loads".
std::string spills_text(const Spills& spills);

inline constexpr const char* spills_advice =
    "Give it more registers, with a smaller __launch_bounds__ or a larger -maxrregcount, or let it "
    "keep fewer values at a time.";

}  // namespace gpuprobe::kernels
