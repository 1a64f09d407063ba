#pragma once

#include "base/finding.hpp"
#include "gpu/arch.hpp"

namespace gpuprobe::gpu {

/// A GPU that code is built for or judged against.
struct Target {
  Target() = default;
  explicit Target(GpuArch kind, std::string label = {})
      : arch(std::move(kind)), name(std::move(label)) {}

  GpuArch arch;
  std::string name;     ///< Empty for a bare architecture.
  std::string machine;  ///< A profile's name, "this machine", or empty for a GPU that was named.
  int count = 1;        ///< Identical GPUs of that machine.
  int others = 0;       ///< How many more targets this one stands for; see distinct_targets().
  Driver driver;
  Number memory;
  Number shared_memory_optin;
  Number warp_size;
  Number pci_device_id;

  /// What its spelling asked for: 86, 8.6+PTX, 86-real or 86-virtual.
  enum class Form { best, with_ptx, real_only, ptx_only } form = Form::best;
  char suffix = 0;
  /// Without one of its own, it gets one if the build specialises, in any case, or never.
  enum class Suffixing { if_specialized, needed, never } suffixing = Suffixing::if_specialized;
  bool optional =
      false;  ///< One of a set, such as a generation, so the compiler need not support it.

  std::string jit_disabled_by;  ///< The environment variable that rules out PTX.
  bool jit_forced = false;      ///< CUDA_FORCE_PTX_JIT rules out real code.
};

/// The GPUs of one machine stand together.
using Targets = std::vector<Target>;

inline constexpr const char* this_machine = "this machine";

/// A machine that a profile describes.
struct FleetMachine {
  std::string name;  ///< Unlike any other's: "node1.json", or "all.csv:3".
  std::string host;  ///< What a scheduler would call it. Empty when nothing says.
  int gpus = 0;      ///< Whose architecture is known.
  bool has_unknown_gpu = false;
  std::optional<Finding> fault;
};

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

/// "NVIDIA H100 (9.0)", "NVIDIA H100 (9.0) on node1 and 3 more" or "compute capability 9.0".
std::string target_label(const Target& target);
/// Those of several, each once.
std::string target_labels(const Targets& targets);
/// The architecture of `device` must be known.
Target make_target(const Device& device, const Driver& driver, string_view machine);

/// Whether every rule treats them alike.
bool treated_alike(const Target& a, const Target& b);
/// One target for each set that every rule treats alike, so that a fleet gets few messages.
Targets distinct_targets(const Targets& targets);

/// The GPUs of one vendor that a program on `machine` would get: the usable ones; failing that
/// those not hidden; failing that all. Identical neighbours become one target with their count.
Targets machine_targets(const Machine& machine, Vendor vendor, string_view name = this_machine);
Targets nvidia_targets(const Targets& targets);
int count_gpus(const Targets& targets);
void append_all(Targets& targets, const Targets& more);

}  // namespace gpuprobe::gpu
