#include "build/rules/delivery.hpp"
#include "configured.hpp"
#include "support.hpp"
#include "toolchain/flags.hpp"

namespace gpuprobe::test {
namespace {

// What is said when the project compiles a target for `own` in place of the list for `targets`.
std::string said_of(const char* targets, const char* own, bool injected = false) {
  Request request;
  request.targets = targets;
  request.project.injected = injected;
  const Answer build = answer_on({}, request);
  request.variant.cmake_targets = {"app"};
  request.variant.cuda_list = own;
  const Answer variant = answer_on({}, request);
  return codes(judge_deliveries(build.cuda, {{request, variant}}));
}

}  // namespace

TEST_CASE("a project's own list matters when a GPU gets worse code for it") {
  CHECK(said_of("A100;H100", "80;90a").empty());
  CHECK(said_of("A100", "75;80") == "note:list-not-applied");
  CHECK(said_of("A100", "75;80", true) == "warning:list-not-applied");
  CHECK(said_of("H100", "80") == "warning:list-not-applied");
  CHECK(said_of("H100", "80-real") == "warning:list-not-applied warning:no-kernel-image");
  CHECK(said_of("H100", "70;90") == "note:list-not-applied error:gpu-too-old");
  CHECK(said_of("portable", "75;80;90;100;120").empty());
  CHECK(said_of("portable", "75-real;80-real;90-real;100-real;120-real") ==
        "warning:list-not-applied");
}

TEST_CASE("architectures in compile options") {
  const std::pair<const char*, const char*> rows[] = {
      {"-gencode=arch=compute_80,code=sm_80", "80-real"},
      {"-gencode arch=compute_80,code=[sm_80,compute_80]", "80"},
      {"-arch;sm_90a", "90a"},
      {"-arch=compute_80;-code=sm_86", "86-real"},
      {"--cuda-gpu-arch=sm_75", "75"},
      {"-DNAME=sm_80;-I/opt/compute_80", ""},
  };
  for (const auto& [options, list] : rows)
    CHECK(cmake_text(architectures_in(split(options, "; "))) == list);
}

}  // namespace gpuprobe::test
