// Whether a kernel can be launched as its program means to.
#pragma once

#include "kernels/rules/kernel_states.hpp"
#include "kernels/rules/occupancy.hpp"

namespace gpuprobe::kernels {

/// What the host gives to a launch or expects of it. Device code does not hold that.
struct Launch {
  Number threads;                  ///< In a block. Without it, the kernel's launch bound counts.
  std::int64_t shared_memory = 0;  ///< Dynamic, in bytes.
  Number blocks_per_sm;
  bool no_spills = false;
};

// These read what a user gave to `option`, and throw Error.
std::int64_t parse_launch_count(string_view text, string_view option);
std::int64_t parse_launch_memory(string_view text, string_view option);

struct LaunchFit {
  enum class Obstacle {
    hollow,
    block_limit,
    launch_bound,
    exact_block,
    registers,
    shared_memory,
    resident_blocks,
    spills,
  };
  enum class Doubt { none, not_assembled, unread, awaits_link, unknown_gpu, no_threads, spills };

  std::vector<Obstacle> obstacles;
  Doubt doubt = Doubt::none;
  Number threads;
  std::optional<Residency> residency;
  bool needs_opt_in = false;  ///< Its shared memory is beyond what a block gets by default.
};

LaunchFit judge_launch(const Launch& launch, const KernelReport& kernel, std::size_t target,
                       const Gpu& gpu);

/// Empty when it cannot be told.
std::optional<bool> launches(const LaunchFit& fit);

/// What a block of this GPU can opt in to.
std::int64_t most_shared_memory(const Gpu& gpu);

}  // namespace gpuprobe::kernels
