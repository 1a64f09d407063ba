#pragma once

#include "gpu/gpu.hpp"

namespace gpuprobe::gpu {

/// Whether the driver will compile PTX for a process.
struct JitRules {
  std::string disabled_by;      ///< The environment variable that forbids it.
  bool forced = false;          ///< CUDA_FORCE_PTX_JIT forbids machine code instead.
  bool lacks_compiler = false;  ///< The driver was installed without that library.
};

/// A GPU to run on, as a process finds it.
struct Host : Gpu {
  using Gpu::Gpu;
  Host() = default;
  explicit Host(const Gpu& gpu, JitRules rules = {}) : Gpu(gpu), jit(std::move(rules)) {}

  JitRules jit;
  bool is_of_portable =
      false;  ///< It is one of the GPUs of both vendors that `portable` stands for.
  bool driver_is_supposed = false;  ///< The user named it, so nobody has seen it drive this GPU.
  std::optional<Finding> fault;     ///< Why its machine cannot use it now.
  /// Empty outside a container. Inside, it differs between hosts on which that starts differently.
  std::string container;
  bool library_path_may_change = false;  ///< By a script that runs before the program.
};

inline bool treated_alike(const Host& a, const Host& b) {
  return treated_alike(static_cast<const Gpu&>(a), b) &&
         (a.machine == this_machine) == (b.machine == this_machine) && a.container == b.container;
}

/// Whether the files and variables that are read are those which a program finds there.
inline bool has_these_files(const Host& host) {
  return host.machine == this_machine || !host.container.empty();
}

/// Stands for whatever GPU has this driver, in words about an answer that holds for all.
inline Host any_gpu_with(const Driver& driver) {
  Host host;
  host.driver = driver;
  return host;
}

using Hosts = std::vector<Host>;

inline Hosts hosts_for(const Gpus& gpus) { return {gpus.begin(), gpus.end()}; }

}  // namespace gpuprobe::gpu
