#include "configured.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("whose word decides the list") {
  const struct {
    const char* own;
    const char* targets;
    const char* torch;
    const char* fallback;
    int gpu;
    const char* outcome;
  } rows[] = {
      {"", "", "", "", 89, "89"},
      {"", "", "7.5 8.9", "", 89, "75-real;89"},
      {"", "H100", "7.5", "", 89, "90"},
      {"", "H100;native", "", "", 89, "89-real;90"},
      {"86", "", "7.5", "", 89, "86"},
      {"86-real", "H100", "", "", 89, "86-real warning:no-kernel-image"},
      {"all-major", "", "", "", 89, "all-major"},
      {"OFF", "", "", "", 89, "OFF"},
      {"native", "A100", "", "", 89, "89 warning:no-kernel-image"},
      {"NATIVE", "", "", "", 89, "89"},
      {"RAPIDS", "", "", "", 89, "75-real;80-real;90-real;100-real;120"},
      {"61", "", "", "", 0, "61 error:gpu-too-old"},
      {"eighty", "", "", "", 0, "eighty error:bad-input"},
      {"", "", "9.0a", "", 89, "90a warning:no-kernel-image"},
      {"", "", "7.0 8.9", "", 89, "89 warning:gpu-too-old"},
      {"", "", "5.0 7.0", "", 89, "89 warning:bad-target"},
      {"", "", "", "T4", 0, "75 warning:no-gpu-fallback"},
      {"", "", "", "T4", 89, "89"},
      {"", "", "", "error", 0, "error:no-gpu-fallback"},
      {"86", "", "", "error", 0, "86"},
      {"", "MI250X", "", "", 89, "89"},
  };
  for (const auto& row : rows) {
    Request request;
    request.environment_must_be_right = false;
    request.cuda_list = {row.own, "CMAKE_CUDA_ARCHITECTURES"};
    request.targets = row.targets;
    request.torch_list = row.torch;
    request.fallback = row.fallback;
    INFO(format("own {}, targets {}, torch {}, fallback {}",
                {row.own, row.targets, row.torch, row.fallback}));
    CHECK(outcome(answer_on(row.gpu ? std::vector{row.gpu} : std::vector<int>(), request)) ==
          row.outcome);
  }
}

TEST_CASE("a list that CMake wrote is replaced only if it is the compiler's default") {
  Request request;
  request.cuda_list_is_cmakes = true;
  request.cuda_list.value = "75";
  CHECK(answer_on({89}, request).cuda.replaces_cmakes_default);
  CHECK(outcome(answer_on({89}, request)) == "89");
  request.cuda_list.value = "80";
  CHECK(outcome(answer_on({89}, request)) == "80");
}

}  // namespace gpuprobe::test
