#include "build/remembered_gpus.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "build/fact_records.hpp"
#include "build/rules/same_machine.hpp"
#include "machine/cuda_driver.hpp"
#include "machine/rules/assembly.hpp"
#include "machine/sources.hpp"

namespace gpuprobe::build {
namespace {

struct RememberedGpus {
  SourceReport cuda;
  SourceReport all;  ///< Every GPU, hidden ones too, as NVML has to show them.
};

void transfer(Transfer& members, RememberedGpus& gpus) { members(gpus.cuda, gpus.all); }

// What CUDA's answer depends on, besides the GPUs themselves and some files.
Strings driver_circumstances() {
  Strings key{"gpus", host_name(), system_path(""),
              read_text(system_path("/proc/sys/kernel/random/boot_id")),
              read_text(system_path("/proc/driver/nvidia/version"))};
  for (const char* prefix : {"CUDA_", "NVIDIA_", "LD_"})
    append_all(key, variables_starting_with(prefix));
  return key;
}

// The driver, whatever could get before it in the loader's search, and its device nodes.
Strings driver_files(const SourceReport& cuda) {
  Strings files{cuda.driver.library};
  for (const std::string& folder : split_paths(variable("LD_LIBRARY_PATH")))
    files.push_back(join_path(folder, cuda_library));
  for (const char* path : {"/etc/ld.so.cache", "/dev/nvidiactl", "/dev/nvidia-uvm"})
    files.push_back(system_path(path));
  return files;
}

}  // namespace

Machine survey_gpus_again(const Isolation& isolation, const Cache& memory) {
  const Strings key = driver_circumstances();
  const std::optional<RememberedGpus> earlier =
      decode<RememberedGpus>(memory.find(key).value_or(""));
  std::optional<SourceReport> nvml;
  if (earlier) {
    const GpuReports reports = reports_around(earlier->cuda);
    if (can_be_confirmed_later(reports)) {
      nvml = ask_nvml(isolation);
      if (shows_same_gpus(*nvml, earlier->all)) return assemble_machine(reports);
    }
  }
  const GpuReports reports = ask_for_gpus(Depth::enough, isolation);
  if (can_be_confirmed_later(reports)) {
    // Behind a mask, which GPU an index means depends on those that CUDA does not list.
    if (reports.evidence.mask && !nvml) nvml = ask_nvml(isolation);
    const SourceReport& all = reports.evidence.mask && nvml ? *nvml : reports.cuda;
    memory.keep(key, encode(RememberedGpus{reports.cuda, all}), driver_files(reports.cuda));
  } else if (earlier) {
    memory.keep(key, "", {});
  }
  return assemble_machine(reports);
}

}  // namespace gpuprobe::build
