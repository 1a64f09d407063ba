#include "machine/records.hpp"

namespace gpuprobe {

void transfer(base::Transfer& members, Finding& value) {
  members(value.code, value.severity, value.message, value.fix);
}

void transfer(base::Transfer& members, Driver& value) {
  members(value.version, value.cuda, value.library);
}

void transfer(base::Transfer& members, Device& value) {
  members(value.compute_capability, value.apis);
  for (const gpu::DeviceField& field : gpu::device_fields) {
    if (field.text) members(value.*field.text);
    if (field.number) members(value.*field.number);
    if (field.flag) members(value.*field.flag);
  }
}

void transfer(base::Transfer& members, Machine& value) {
  members(value.devices, value.driver, value.findings);
}

}  // namespace gpuprobe

namespace gpuprobe::gpu {

void transfer(base::Transfer& members, Capability& value) { members(value.major, value.minor); }

void transfer(base::Transfer& members, Gfx& value) { members(value.name); }

void transfer(base::Transfer& members, GpuArch& value) {
  bool nvidia = value.is_nvidia();
  Capability capability = nvidia ? value.capability() : Capability();
  Gfx gfx = nvidia ? Gfx() : value.gfx();
  members(nvidia, capability, gfx);
  value = nvidia ? GpuArch(capability) : GpuArch(gfx);
}

void transfer(base::Transfer& members, Arch& value) {
  members(value.capability, value.suffix, value.real, value.ptx);
}

void transfer(base::Transfer& members, Gpu& value) {
  members(value.arch, value.name, value.machine, value.processor, value.count, value.others,
          value.driver, value.memory, value.gross_memory, value.shared_memory_optin,
          value.warp_size, value.pci_device_id);
}

void transfer(base::Transfer& members, Target& value) {
  members(static_cast<Gpu&>(value), value.form, value.suffix, value.optional, value.gpus_by_name);
}

}  // namespace gpuprobe::gpu

namespace gpuprobe::machine {

void transfer(base::Transfer& members, SourceReport& value) {
  members(value.state, value.load_error, value.failed_call, value.status, value.driver,
          value.devices, value.incomplete, value.has_empty_mig_gpu, value.findings);
}

}  // namespace gpuprobe::machine
