#include "setup/machine.hpp"

#include "base/os/environment.hpp"
#include "inventory/directx.hpp"
#include "inventory/drm.hpp"
#include "machine/cpu.hpp"
#include "machine/rules/assembly.hpp"
#include "toolchain/cuda_compiler.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/libraries.hpp"
#include "toolchain/library_places.hpp"
#include "toolchain/rules/compiler_faults.hpp"
#include "toolchain/rules/plan.hpp"
#include "toolchain/search.hpp"

namespace gpuprobe::setup {

DirectX directx_for(string_view api, bool wanted) {
  return wanted || api == "dml" ? DirectX::ask
         : api.empty()          ? DirectX::as_last_resort
                                : DirectX::skip;
}

Machine survey_devices(Depth depth, DirectX directx, const Isolation& isolation) {
  GpuReports reports = ask_for_gpus(depth, isolation);
  if (depth == Depth::thorough) reports.drm = read_drm();
  Machine machine = assemble_machine(reports);
  const bool last_resort = directx == DirectX::as_last_resort && !is_cuda_machine(machine) &&
                           count_usable(machine.devices) == 0;
  if (directx == DirectX::ask || last_resort) {
    reports.directx.devices = read_directx_adapters(isolation, reports.directx.findings);
    machine = assemble_machine(reports);
  }
  if (depth == Depth::enough) return machine;
  name_from_pci_ids(machine.devices);
  Findings missing;
  check_compute_drivers(machine.devices, missing);
  add_other_causes(machine, missing);
  return machine;
}

Findings describe_software(Machine& machine, const Compiler& compiler,
                           const LibraryRequest& request, const Isolation& isolation) {
  const LibraryFacts libraries = find_libraries(request, {}, compiler, isolation, Cache());
  machine.hostname = host_name();
  machine.toolkit = {compiler.toolkit, compiler.path, compiler.root};
  machine.libraries = libraries.found;
  machine.cpu = read_cpu();
  for (Device& device : machine.devices) {
    if (compiler.path.empty() || !device.compute_capability) continue;
    const std::optional<Arch> entry = best_entry(Target(make_gpu(device, {}, {})), compiler);
    device.toolkit_support = !entry ? "unsupported" : entry->real ? "supported" : "jit";
  }
  return libraries.findings;
}

void describe_software_from_files(Machine& machine) {
  const CudaRequest request = cuda_request_from_environment();
  std::vector<Capability> gpus;
  for (const Device& device : machine.devices) {
    if (const std::optional<Capability> capability = capability_of(device.compute_capability))
      gpus.push_back(*capability);
  }
  CudaToolchain toolchain;
  toolchain.located = locate_compiler(request);
  if (!toolchain.located.empty())
    toolchain.compiler = compiler_from_files(toolchain.located, request, gpus);
  add_all(machine.findings, judge_cuda_toolchain(request, {}, toolchain).of_toolkit,
          Severity::warning);
  LibraryRequest libraries;
  add_library_hints(libraries, variable);
  libraries.may_load = false;
  add_all(machine.findings, describe_software(machine, toolchain.compiler, libraries, {}));
}

}  // namespace gpuprobe::setup
