#include "loader/rules/library_versions.hpp"

#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("the releases of NVIDIA's libraries that serve a GPU") {
  const auto fix = [](const Findings& findings) { return findings.empty() ? "" : findings[0].fix; };
  const auto on = [](int capability) { return Gpus{Gpu(sm(capability))}; };
  CHECK(fix(check_cudnn_support({9, 10}, on(70))).empty());
  CHECK_HAS(fix(check_cudnn_support({9, 11}, on(70))), "cuDNN 9.10, the last");
  CHECK_HAS(fix(check_cudnn_support({8, 9}, on(120))), "or newer");
  CHECK(fix(check_tensorrt_support({10, 4}, on(70))).empty());
  CHECK_HAS(fix(check_tensorrt_support({10, 5}, on(70))), "TensorRT 10.4, the last");
  CHECK_HAS(fix(check_tensorrt_support({10, 7}, on(100))), "TensorRT 10.8 or newer");
  CHECK(fix(check_nccl_support({12, 8}, on(120))).empty());
  CHECK_HAS(fix(check_nccl_support({12, 4}, on(120))), "CUDA 12.8 or newer");
}

TEST_CASE("a library that loads must be of the headers' major version, and no older") {
  const auto with = [](Version found) {
    LoadedLibrary loaded;
    loaded.library.version = found;
    return codes(check_loaded_library(cudnn_kind, loaded, {9, 5}));
  };
  CHECK(with({9, 5}).empty());
  CHECK(with({9, 19}).empty());
  CHECK(with({9, 4}) == "error:cudnn-mismatch");
  CHECK(with({10, 0}) == "error:cudnn-mismatch");
}

}  // namespace gpuprobe::test
