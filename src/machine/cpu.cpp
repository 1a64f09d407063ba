#include "machine/cpu.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "machine/cpu_features.hpp"

namespace gpuprobe::machine {
namespace {

string_view cpu_field(string_view report, string_view key) {
  return trim(after(until(after(report, format("\n{}", {key})), "\n"), ":"));
}

}  // namespace

Cpu read_cpu() {
  // The first processor's block is enough, and the kernel is slow to write hundreds of them.
  std::string report;
  if (!read_file(system_path("/proc/cpuinfo"), 8192, report)) report = processor_report();
  report.insert(0, "\n");
  Cpu cpu;
  cpu.architecture = host_processor;
  cpu.threads = processor_count();
  cpu.model = cpu_field(report, "model name");
  if (const string_view part = cpu_field(report, "CPU part"); cpu.model.empty() && !part.empty()) {
    cpu.model = format("Arm implementer {} part {}", {cpu_field(report, "CPU implementer"), part});
  }
  const Strings flags =
      split(format("{} {}", {cpu_field(report, "flags"), cpu_field(report, "Features")}), " ");
  for (const CpuFeature& feature : cpu_features) {
    if (includes(flags, feature.kernel_flag) || includes(flags, feature.name))
      cpu.features.push_back(feature.name);
  }
  return cpu;
}

}  // namespace gpuprobe::machine
