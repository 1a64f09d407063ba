#include "machine/hosts.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "base/os/library.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::machine {
namespace {

// A driver's libraries lie together and carry its version. Containers and slim images drop this
// one.
bool lacks_ptx_compiler(const Driver& driver) {
  const string_view version = after(file_name(driver.library), "libcuda.so.");
  return Version::parse(version).major > 100 &&
         !exists(
             format("{}/libnvidia-ptxjitcompiler.so.{}", {parent_path(driver.library), version})) &&
         !SharedLibrary("libnvidia-ptxjitcompiler.so.1");
}

}  // namespace

JitRules read_jit_rules(const Driver& driver) {
  const auto is_on = [](const char* name) { return parse_number(variable(name)).value_or(0) != 0; };
  JitRules jit;
  for (const char* name : {"CUDA_DISABLE_JIT", "CUDA_DISABLE_PTX_JIT"}) {
    if (is_on(name)) jit.disabled_by = name;
  }
  jit.forced = is_on("CUDA_FORCE_PTX_JIT");
  jit.lacks_compiler = lacks_ptx_compiler(driver);
  return jit;
}

Finding machine_fault(const Machine& machine) {
  for (const Finding& finding : machine.findings) {
    if (finding.severity == Severity::error) return finding;
  }
  return make_finding(Code::gpu_unavailable, "no GPU can be used",
                      "See whether nvidia-smi lists one.");
}

Hosts local_hosts(const Machine& machine) {
  const JitRules jit = read_jit_rules(machine.driver);
  Hosts hosts;
  for (const Vendor vendor : {Vendor::nvidia, Vendor::amd}) {
    for (const Gpu& gpu : distinct(machine_gpus(machine, vendor))) {
      Host& host = hosts.emplace_back(gpu, jit);
      if (count_usable(machine.devices, vendor_key(vendor)) == 0)
        host.fault = machine_fault(machine);
    }
  }
  return hosts;
}

}  // namespace gpuprobe::machine
