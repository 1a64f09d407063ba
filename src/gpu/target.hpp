// What a list of targets asks for.
#pragma once

#include <optional>
#include "gpu/gpu.hpp"

namespace gpuprobe::gpu {

/// A GPU to build for, with what its spelling in the list asked for.
struct Target : Gpu {
  using Gpu::Gpu;
  Target() = default;
  explicit Target(const Gpu& gpu) : Gpu(gpu) {}

  /// 86, 8.6+PTX, 86-real or 86-virtual.
  enum class Form { best, with_ptx, real_only, ptx_only } form = Form::best;
  char suffix = 0;
  /// Without one of its own, it gets one if the build specialises, in any case, or never.
  enum class Suffixing { if_specialized, needed, never } suffixing = Suffixing::if_specialized;
  /// One of a set, such as a generation, so the compiler need not support it.
  bool optional = false;
  Number gpus_by_name;  ///< How many an instance type or a Slurm resource stands for.
};

using Targets = std::vector<Target>;

bool treated_alike(const Target& a, const Target& b);

inline Targets targets_for(const Gpus& gpus) { return {gpus.begin(), gpus.end()}; }
void append_all(Targets& targets, const Targets& more);

/// Whose list a machine comes from.
enum class Scheduler { none, slurm, kubernetes };

/// A machine that a profile describes.
struct FleetMachine {
  std::string name;  ///< Unlike any other's: "node1.json", or "all.csv:3".
  std::string host;  ///< What a scheduler would call it. Empty when nothing says.
  int gpus = 0;      ///< Whose architecture is known.
  bool has_unknown_gpu = false;
  std::optional<Finding> fault;
  Scheduler scheduler = Scheduler::none;
};

/// A cluster has such nodes by design, and its scheduler sends no job there that asks for a GPU.
inline bool is_cpu_node(const FleetMachine& machine) {
  return machine.scheduler != Scheduler::none && machine.gpus == 0 && !machine.has_unknown_gpu;
}

/// Everything that a list of targets asked for.
struct TargetSet {
  Targets nvidia;
  Targets amd;
  bool native = false;
  bool portable = false;

  int profiles = 0;
  /// The fewest GPUs in a profile that has any: NVIDIA's or else AMD's, and both together.
  int devices_of_one_vendor = 0;
  int devices_of_both_vendors = 0;
  std::vector<FleetMachine> machines;  ///< One for each profile.
  Strings cpu_features;                ///< Those that every profile has.
  Strings paths;                       ///< The files and folders that were read.
};

/// Whether it asks for nothing of NVIDIA's, so that CUDA is left to detection.
bool only_amd(const TargetSet& set);

}  // namespace gpuprobe::gpu
