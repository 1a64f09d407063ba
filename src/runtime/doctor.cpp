#include "survey/doctor.hpp"

#include "runtime/boundary.hpp"
#include "survey/machine.hpp"

namespace gpuprobe {

Diagnosis doctor(const Options& options) {
  using namespace detail;
  return make_result<Diagnosis>([&](Diagnosis& result) {
    const Isolation isolation = isolation_of(options);
    result = run_doctor(
        survey_devices(Depth::thorough, options.directml ? DirectX::ask : DirectX::skip, isolation),
        isolation);
  });
}

}  // namespace gpuprobe
