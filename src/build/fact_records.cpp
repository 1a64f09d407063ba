#include "build/fact_records.hpp"

namespace gpuprobe {

void transfer(base::Transfer& members, Library& value) {
  members(value.version, value.path, value.include_dir);
}

void transfer(base::Transfer& members, Libraries& value) {
  members(value.cudnn, value.nccl, value.tensorrt);
}

}  // namespace gpuprobe

namespace gpuprobe::gpu {

void transfer(base::Transfer& members, TargetSet& value) {
  members(value.nvidia, value.amd, value.native, value.portable, value.profiles,
          value.devices_of_one_vendor, value.devices_of_both_vendors, value.cpu_features,
          value.paths);
}

}  // namespace gpuprobe::gpu

namespace gpuprobe::toolchain {

void transfer(base::Transfer& members, LibraryFacts& value) {
  members(value.found, value.nccl_toolkit, value.tensorrt_onnxparser, value.tensorrt_plugin,
          value.cudnn_archives, value.cudnn_dependencies, value.headers_to_set_apart,
          value.findings);
}

void transfer(base::Transfer& members, Compiler& value) {
  members(value.path, value.is_clang, value.toolkit, value.root, value.library_root,
          value.include_dir, value.supported, value.default_capability, value.own_folder,
          value.search_path, value.assembled, value.not_assembled);
}

void transfer(base::Transfer& members, Trial& value) {
  members(value.result, value.command, value.output, value.cxx_library);
}

void transfer(base::Transfer& members, HostCompiler& value) {
  members(value.name, value.path, value.family, value.version, value.newest_allowed,
          value.limit_header, value.machine);
}

void transfer(base::Transfer& members, CudaToolchain& value) {
  members(value.located, value.compiler, value.trial, value.of_headers, value.of_mixed_link,
          value.host, value.lacks_arm_libraries, value.working_host_compiler,
          value.working_compiler);
}

void transfer(base::Transfer& members, HipToolchain& value) {
  members(value.path, value.supported, value.trial);
}

}  // namespace gpuprobe::toolchain

namespace gpuprobe::build {

void transfer(base::Transfer& members, TargetReading& value) {
  members(value.set, value.findings, value.failure);
}

}  // namespace gpuprobe::build
