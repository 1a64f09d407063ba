// What the functions of gpuprobe.hpp return. Later releases add members.
#ifndef GPUPROBE_RESULTS_HPP
#define GPUPROBE_RESULTS_HPP

#include <gpuprobe/build.hpp>
#include <gpuprobe/machine.hpp>

namespace gpuprobe {

struct GPUPROBE_API GPUPROBE_DETAIL_ABI Result {
  bool ok = false;                ///< The answer is yes, or the report could be made.
  std::vector<Finding> findings;  ///< Root cause first.

  explicit operator bool() const { return ok; }
  /// The findings and their fixes as lines for a log or terminal.
  [[nodiscard]] std::string text() const;
};

struct DeviceVerdict {
  Device device;
  Verdict verdict = Verdict::unknown;
  bool fits = false;  ///< The code does not fail there, and the GPU meets the requirements.
};

/// `ok` when enough GPUs fit and the libraries match, or when the build has no GPU code.
struct Verification : Result {
  std::vector<DeviceVerdict> devices;  ///< The usable ones.
  Driver driver;
  Library cudnn;  ///< The one that loads, if the program links or requires it.
  /// For people: what the program holds ("sm_80 sm_90 compute_90"), or else its list
  /// ("80-real;90").
  std::string built;
};

/// `ok` unless a GPU was asked for and cannot be had. For the CPU, `findings` say why.
struct DeviceChoice : Result {
  std::string name;  ///< "cuda:1", "hip:0", "dml:0" or "cpu". Empty unless `ok`.
  int index = -1;    ///< For cudaSetDevice() or its like; -1 for the CPU.
  std::optional<Device> device;
};

/// `ok` when any GPU is free.
struct Selection : Result {
  std::string api;  ///< "cuda", "hip" or "dml".
  std::vector<Device> devices;
  std::vector<int> indices;  ///< In that API's numbering.
};

struct Feature {
  std::string name;  ///< "cudnn", "avx2", "bf16".
  std::string kind;  ///< "library", "cpu" or "gpu".
  bool in_build = false;
  Version build_version;
  bool on_machine = false;  ///< For a GPU feature: every usable NVIDIA GPU has it.
  Version machine_version;
  std::string path;
};

struct GPUPROBE_API Features : Result {
  std::vector<Feature> list;

  /// Names ignore letter case, and an unknown one gives false.
  [[nodiscard]] bool in_build(std::string_view name) const;
  [[nodiscard]] bool on_machine(std::string_view name) const;
};

struct Check {
  std::string subject;  ///< "gpu", "driver", "toolkit", "host-compiler" or "cudnn".
  std::string status;   ///< "ok", "warning", "error", "absent", "unused" or "unknown".
  std::string summary;
};

/// `ok` when a GPU works, and so does whatever is installed to build for it.
struct Diagnosis : Result {
  std::vector<Check> checks;
  Machine machine;
};

struct KernelTest {
  Device device;
  bool passed = false;
};

/// `ok` when there is a CUDA device and each one passed.
struct KernelTests : Result {
  std::vector<KernelTest> devices;
};

struct Process {
  std::int64_t pid = 0;
  std::string name;
  Number memory;
  Device device;
  // These are unknown for a process that cannot be seen from here, as from inside a container.
  std::string user = {};
  std::string command = {};  ///< With its arguments.
  Number age = {};           ///< Seconds since it started.
};

/// `ok` when the list is whole, even if it is empty.
struct Processes : Result {
  std::vector<Process> list;
};

struct QueryResult : Result {
  std::vector<std::string> header;             ///< "memory.used [MiB]".
  std::vector<std::vector<std::string>> rows;  ///< Without units; "[N/A]" where there is no value.
};

/// As the executable's --json writes them.
GPUPROBE_API std::string to_json(const Machine& machine);
GPUPROBE_API std::string to_json(const Verification& result);
GPUPROBE_API std::string to_json(const DeviceChoice& result);
GPUPROBE_API std::string to_json(const Selection& result);
GPUPROBE_API std::string to_json(const Features& result);
GPUPROBE_API std::string to_json(const Diagnosis& result);
GPUPROBE_API std::string to_json(const KernelTests& result);
GPUPROBE_API std::string to_json(const Processes& result);
GPUPROBE_API std::string to_json(const QueryResult& result);

}  // namespace gpuprobe

#endif
