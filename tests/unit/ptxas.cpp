#include "base/os/environment.hpp"
#include "support.hpp"
#include "toolchain/cuda_compiler.hpp"
#include "toolchain/feature_trial.hpp"

namespace gpuprobe::test {

TEST_CASE("the table of features agrees with ptxas on each of its targets") {
  Compiler compiler = query_compiler(variable("NVCC"), {}, Cache());
  REQUIRE(compiler.supported.size() > 10);
  try_features(
      compiler, [](const Compiler&, const Arch&, const GpuFeature&) { return true; }, Cache());
  for (const Arch& entry : compiler.supported) {
    for (const GpuFeature& feature : gpu_features) {
      const std::string key = feature_key(feature, entry);
      CHECK_MESSAGE(
          includes(entry_has_feature(entry, feature) ? compiler.assembled : compiler.not_assembled,
                   key),
          key);
    }
  }
}

}  // namespace gpuprobe::test
