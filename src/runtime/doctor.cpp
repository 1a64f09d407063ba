#include "setup/doctor.hpp"

#include "runtime/module.hpp"
#include "setup/machine.hpp"
#include "startup/boundary.hpp"

namespace gpuprobe {

Diagnosis doctor(const Options& options) {
  using namespace runtime;
  return make_result<Diagnosis>([&](Diagnosis& result) {
    const Isolation isolation = isolation_of(options);
    result = run_doctor(
        survey_devices(Depth::thorough, options.directml ? DirectX::ask : DirectX::skip, isolation),
        isolation);
  });
}

}  // namespace gpuprobe
