#include "setup/doctor.hpp"

#include "base/os/environment.hpp"
#include "loader/loaded.hpp"
#include "setup/machine.hpp"
#include "setup/rules/examination.hpp"
#include "toolchain/cuda_toolchain.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/library_places.hpp"

namespace gpuprobe::setup {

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
