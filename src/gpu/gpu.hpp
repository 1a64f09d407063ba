#pragma once

#include <string>
#include <vector>
#include "base/finding.hpp"
#include "gpu/arch.hpp"

namespace gpuprobe::gpu {

/// A GPU that is here, was recorded, or was named.
struct Gpu {
  Gpu() = default;
  explicit Gpu(GpuArch kind, std::string label = {})
      : arch(std::move(kind)), name(std::move(label)) {}

  GpuArch arch;
  std::string name;       ///< Empty for a bare architecture.
  std::string as_typed;   ///< What the user wrote for it, if that meant it alone.
  std::string machine;    ///< A profile's name, "this machine", or empty for a GPU that was named.
  std::string processor;  ///< Its machine's, as in "x86_64". Empty when nothing says.
  int count = 1;          ///< Identical GPUs of that machine.
  int others = 0;         ///< How many more GPUs this one stands for; see distinct().
  Driver driver;
  Number memory;
  /// More than CUDA gets: the size on its label, or the total with what the driver reserves.
  Number gross_memory;
  Number shared_memory_optin;
  Number warp_size;
  Number pci_device_id;
};

/// The GPUs of one machine stand together.
using Gpus = std::vector<Gpu>;

inline constexpr const char* this_machine = "this machine";

/// "NVIDIA H100 (9.0)", "NVIDIA H100 (9.0) on node1 and 3 more" or "compute capability 9.0".
std::string gpu_label(const Gpu& gpu);
/// Those of several, each once.
std::string gpu_labels(const Gpus& gpus);

/// "aarch64" for a GPU that is only ever sold beside an Arm processor, and else nothing.
std::string processor_sold_with(string_view gpu_name);

/// The architecture of `device` must be known.
Gpu make_gpu(const Device& device, const Driver& driver, string_view machine);

/// The GPUs of one vendor that a program on `machine` would get: the usable ones; failing that
/// those not hidden; failing that all. Identical neighbours become one, with their count.
Gpus machine_gpus(const Machine& machine, Vendor vendor, string_view name = this_machine);

/// Whether every rule treats them alike.
bool treated_alike(const Gpu& a, const Gpu& b);

// The rest is for lists of Gpu, and of the types that extend it.

template <class List>
Gpus gpus_of(const List& list) {
  return {list.begin(), list.end()};
}

/// One for each set that every rule treats alike, so that a fleet gets few messages.
template <class List>
List distinct(const List& list) {
  List kinds;
  for (const auto& gpu : list) {
    std::size_t i = 0;
    while (i < kinds.size() && !treated_alike(kinds[i], gpu)) ++i;
    if (i == kinds.size()) {
      kinds.push_back(gpu);
    } else {
      kinds[i].others += 1 + gpu.others;
    }
  }
  return kinds;
}

template <class List>
List nvidia_only(const List& list) {
  List found;
  for (const auto& gpu : list) {
    if (gpu.arch.is_nvidia()) found.push_back(gpu);
  }
  return found;
}

template <class List>
int count_gpus(const List& list) {
  int count = 0;
  for (const Gpu& gpu : list) count += gpu.count;
  return count;
}

}  // namespace gpuprobe::gpu
