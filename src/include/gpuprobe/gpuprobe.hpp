// GpuProbe's C++ API. No function prints, exits or keeps state, and any thread may call them.
// Faults and bad arguments come back as findings. docs/runtime.md is the manual.
#ifndef GPUPROBE_GPUPROBE_HPP
#define GPUPROBE_GPUPROBE_HPP

#include <gpuprobe/gpuprobe.h>
#include <gpuprobe/this_build.h>
#include <gpuprobe/build.hpp>
#include <gpuprobe/machine.hpp>
#include <gpuprobe/results.hpp>
#include <limits>

namespace gpuprobe {

struct GPUPROBE_DETAIL_ABI Options {
  /// Seconds allowed to a driver. 0 means GPUPROBE_TIMEOUT, or else 30.
  double timeout = 0;
  /// Calls the drivers in this process, without a deadline. That saves an initialisation when CUDA
  /// is about to be used anyway, but a child that is forked later cannot use CUDA.
  bool in_process = false;
  /// Looks for DirectML adapters too, on Windows and WSL.
  bool directml = false;
};

struct GPUPROBE_DETAIL_ABI CountOptions : Options {
  /// "cuda", "hip" or "dml". Empty means CUDA on a machine with an NVIDIA card, whether or not that
  /// works, and otherwise the first that has a GPU.
  std::string api;
};

struct GPUPROBE_DETAIL_ABI VerifyOptions : Options {
  /// An address in the executable or library whose GPU code is read. Null means the executable.
  const void* module = nullptr;
  /// Reads the GPU code of every loaded library, and not only of the module's own.
  bool loaded_libraries = false;
};

/// The defaults are those of GPUtil's getAvailable().
struct GPUPROBE_DETAIL_ABI SelectOptions : CountOptions {
  enum class Order { first, last, random, load, memory };
  Order order = Order::first;
  int limit = 1;
  double max_load = 0.5;  ///< A GPU must be below these shares of its time and memory.
  double max_memory = 0.5;
  std::int64_t min_free = 0;         ///< Bytes.
  bool exclude_unknown = false;      ///< Leaves out GPUs whose load or memory use is unknown.
  std::vector<std::string> exclude;  ///< Indices, and UUIDs or their beginnings.

  static constexpr double forever = std::numeric_limits<double>::infinity();
  /// Seconds to wait until `limit` GPUs are free, or all if there are fewer. After that the result
  /// holds none.
  double wait = 0;
  double interval = 2;  ///< Seconds between looks while waiting.
};

/// Devices, driver, toolkit, libraries and CPU.
GPUPROBE_API Machine probe(const Options& options = {});
/// The GPUs that this process can compute on through one API. Asks less than probe() does. A fault
/// or a bad option gives 0 too; select() and doctor() say why.
GPUPROBE_API int device_count(const CountOptions& options = {});
inline bool is_available(const CountOptions& options = {}) { return device_count(options) > 0; }

/// Whether `build`, and the GPU code that the program really holds, can run here.
GPUPROBE_API Verification verify(const Build& build, const VerifyOptions& options = {});
/// `request` is "auto" (the best GPU that verify() accepts, else the CPU), "cpu", an API ("cuda",
/// "hip", "dml") for its best GPU, or one device ("cuda:2").
GPUPROBE_API DeviceChoice choose_device(const Build& build, std::string_view request = "auto",
                                        const VerifyOptions& options = {});
/// What the build has, beside what the machine has.
GPUPROBE_API Features features(const Build& build, const Options& options = {});

/// GPUs that are free, whatever the build.
GPUPROBE_API Selection select(const SelectOptions& options = {});
/// Why the GPU does not work, and one verdict over GPU, driver, toolkit, host compiler and cuDNN.
GPUPROBE_API Diagnosis doctor(const Options& options = {});
/// Runs a kernel on each CUDA device and checks its result.
GPUPROBE_API KernelTests test_kernel(const Options& options = {});
/// Who uses the GPUs. With a `root` process id, only that process and its descendants.
GPUPROBE_API Processes processes(std::int64_t root = 0, const Options& options = {});
/// nvidia-smi's --query-gpu, with its field names: "name,memory.used".
GPUPROBE_API QueryResult query_gpus(std::string_view fields, const Options& options = {});

// The rest is static, because each source file may have a gpu_config.h and flags of its own.

/// The build of the source file that calls this.
static inline Build this_build() { return Build::parse(GPUPROBE_THIS_BUILD); }

#ifdef GPUPROBE_BUILD
static inline VerifyOptions in_this_module(VerifyOptions options) {
  static const char here = 0;
  if (!options.module) options.module = &here;
  return options;
}

static inline Verification verify(const VerifyOptions& options = {}) {
  return verify(this_build(), in_this_module(options));
}

static inline DeviceChoice choose_device(std::string_view request = "auto",
                                         const VerifyOptions& options = {}) {
  return choose_device(this_build(), request, in_this_module(options));
}
#endif

static inline Features features(const Options& options = {}) {
  return features(this_build(), options);
}

}  // namespace gpuprobe

#endif
