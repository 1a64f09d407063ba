#include "setup/doctor.hpp"

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/gpu.hpp"
#include "loader/loaded.hpp"
#include "loader/locator.hpp"
#include "setup/machine.hpp"
#include "setup/rules/examination.hpp"
#include "toolchain/cuda_toolchain.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/hip_compiler.hpp"
#include "toolchain/library_places.hpp"

namespace gpuprobe::setup {

namespace {

void look_at_rocm(DoctorFacts& facts) {
  const CompilerRequest request = hip_request_from_environment();
  facts.hip = find_hip_compiler(request);
  if (!facts.hip.path.empty()) facts.hip.trial = try_hip_compiler(facts.hip, request, Cache());
  const std::string rocm =
      variable("ROCM_PATH").empty() ? system_path("/opt/rocm") : variable("ROCM_PATH");
  std::string library = LibraryLocator().find("librocblas.so", "");
  if (library.empty()) library = join_path(rocm, "lib/librocblas.so");
  if (is_file(library)) facts.rocblas = rocblas_kernels_beside(parent_path(real_path(library)));
}

}  // namespace

Diagnosis run_doctor(const Machine& machine, const Isolation& isolation) {
  DoctorFacts facts;
  facts.machine = machine;
  facts.request = cuda_request_from_environment();
  facts.request.link_flags.emplace();
  CudaInquiry inquiry(facts.request, {}, CudaInquiry::Depth::examine, Cache());
  LibraryRequest libraries;
  add_library_hints(libraries, variable);
  facts.of_libraries = describe_software(facts.machine, inquiry.compiler(), libraries, isolation);
  if (const Version& cudnn = facts.machine.libraries.cudnn.version)
    facts.cudnn = load_library(cudnn_kind, cudnn.major, isolation);
  if (!machine_gpus(machine, Vendor::amd).empty()) look_at_rocm(facts);
  facts.cuda = inquiry.finish();
  return examine(facts);
}

Diagnosis run_doctor_on_driver(const Machine& machine) {
  DoctorFacts facts;
  facts.machine = machine;
  facts.about_building = false;
  describe_software_from_files(facts.machine);
  facts.machine.findings = machine.findings;
  return examine(facts);
}

}  // namespace gpuprobe::setup
