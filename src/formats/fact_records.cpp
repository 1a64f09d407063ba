#include "formats/fact_records.hpp"

namespace gpuprobe::detail {

void transfer(Transfer& members, Capability& value) { members(value.major, value.minor); }

void transfer(Transfer& members, Gfx& value) { members(value.name); }

void transfer(Transfer& members, Arch& value) {
  members(value.capability, value.suffix, value.real, value.ptx);
}

void transfer(Transfer& members, Finding& value) {
  members(value.code, value.severity, value.message, value.fix);
}

void transfer(Transfer& members, Driver& value) {
  members(value.version, value.cuda, value.library);
}

void transfer(Transfer& members, Library& value) {
  members(value.version, value.path, value.include_dir);
}

void transfer(Transfer& members, Libraries& value) {
  members(value.cudnn, value.nccl, value.tensorrt);
}

void transfer(Transfer& members, Machine& value) {
  members(value.devices, value.driver, value.findings);
}

void transfer(Transfer& members, SourceReport& value) {
  members(value.state, value.load_error, value.failed_call, value.status, value.driver,
          value.devices, value.incomplete, value.restricted, value.findings);
}

void transfer(Transfer& members, Target& value) {
  members(value.arch, value.name, value.machine, value.count, value.others, value.driver,
          value.memory, value.shared_memory_optin, value.warp_size, value.pci_device_id, value.form,
          value.suffix, value.optional);
}

void transfer(Transfer& members, TargetSet& value) {
  members(value.nvidia, value.amd, value.native, value.portable, value.profiles,
          value.devices_of_one_vendor, value.devices_of_both_vendors, value.cpu_features,
          value.paths);
}

void transfer(Transfer& members, TargetReading& value) {
  members(value.set, value.findings, value.failure);
}

void transfer(Transfer& members, LibraryFacts& value) {
  members(value.found, value.cudnn_archives, value.cudnn_dependencies, value.headers_to_set_apart,
          value.findings);
}

void transfer(Transfer& members, Compiler& value) {
  members(value.path, value.is_clang, value.toolkit, value.root, value.library_root,
          value.include_dir, value.supported, value.default_capability, value.own_folder,
          value.search_path, value.assembled, value.not_assembled);
}

void transfer(Transfer& members, Trial& value) {
  members(value.result, value.command, value.output);
}

void transfer(Transfer& members, HostCompiler& value) {
  members(value.name, value.path, value.family, value.version, value.newest_allowed,
          value.limit_header, value.machine);
}

void transfer(Transfer& members, CudaToolchain& value) {
  members(value.located, value.compiler, value.trial, value.host, value.lacks_arm_libraries,
          value.working_host_compiler, value.working_compiler);
}

void transfer(Transfer& members, HipToolchain& value) {
  members(value.path, value.supported, value.trial);
}

void transfer(Transfer& members, GpuArch& value) {
  bool nvidia = value.is_nvidia();
  Capability capability = nvidia ? value.capability() : Capability();
  Gfx gfx = nvidia ? Gfx() : value.gfx();
  members(nvidia, capability, gfx);
  value = nvidia ? GpuArch(capability) : GpuArch(gfx);
}

}  // namespace gpuprobe::detail
