#include "build/rules/features.hpp"
#include "build/rules/question.hpp"
#include "build/rules/requirement_words.hpp"
#include "configured.hpp"

namespace gpuprobe::test {
namespace {

Request requiring(const char* targets, const char* words) {
  Request request;
  request.targets = targets;
  request.requirements = parse_requirements(split(words, " "));
  return request;
}

// "yes 80-real;90" for gpuprobe_require() with RESULT_VARIABLE.
std::string asked(const char* targets, const char* words, const char* own_list = "") {
  Request request = requiring(targets, words);
  request.cuda_list = {own_list, "CMAKE_CUDA_ARCHITECTURES"};
  Request without = request;
  without.requirements = {};
  const Reply reply = reply_to(request.requirements, request, nvcc("13.0"), answer_on({}, without),
                               answer_on({}, request));
  return std::string(
      trim(format("{} {}", {reply.reason.empty() ? "yes" : "no", cmake_text(reply.qualified)})));
}

}  // namespace

TEST_CASE("a required feature brings its suffix, and drops the PTX that cannot have it") {
  const struct {
    const char* targets;
    const char* words;
    const char* toolkit;
    const char* outcome;
  } rows[] = {
      {"H100", "FEATURES wgmma", "13.0", "90a"},
      {"B200;RTX 5090", "FEATURES fp4", "13.0", "100f-real;120f"},
      {"H100;B200", "FEATURES setmaxnreg", "13.0", "90a-real;100f"},
      {"90-real", "FEATURES wgmma", "13.0", "90a-real"},
      {"10.7", "FEATURES tcgen05", "13.0", "103f"},
      {"portable", "FEATURES wgmma", "13.0", "90a"},
      {"portable", "FEATURES fp4", "13.0", "100f-real;120f"},
      {"portable", "FEATURES tcgen05", "13.0", "100f"},
      {"portable", "FEATURES fp8", "13.0", "89-real;90-real;100-real;120"},
      {"portable", "SHARED_MEMORY 100KiB", "13.0", "80-real;90-real;100"},
      {"portable", "FEATURES wgmma fp4", "13.0", "error:requirement-unmet"},
      {"portable", "FEATURES fp4", "12.4", "error:requirement-unmet"},
      {"B200", "FEATURES wgmma", "13.0", "error:requirement-unmet"},
      {"RTX 5090", "FEATURES tcgen05", "13.0", "error:requirement-unmet"},
      {"RTX 5090", "FEATURES fp4", "12.4",
       "90-virtual warning:compiler-too-old error:requirement-unmet"},
      {"RTX 3090", "SHARED_MEMORY 128KiB", "13.0", "error:requirement-unmet"},
      {"GTX 1660", "FEATURES tensor_cores", "13.0", "error:requirement-unmet"},
      {"T4", "FEATURES tensor_cores", "13.0", "75"},
  };
  for (const auto& row : rows) {
    INFO(format("{} with {} on {}", {row.targets, row.words, row.toolkit}));
    const Request request = requiring(row.targets, row.words);
    CHECK(outcome(decide(request, facts_on({}, request, row.toolkit))) == row.outcome);
  }
}

TEST_CASE("a list of the user's is never changed, and gets the one that would do") {
  Request request = requiring("", "FEATURES wgmma");
  request.cuda_list = {"90", "CUDAARCHS"};
  const Answer answer = answer_on({}, request);
  CHECK(outcome(answer) == "90 error:requirement-unmet");
  CHECK_HAS(answer.findings.at(0).fix, "\"90a\"");
}

TEST_CASE("a question is met only by the build's list as that is") {
  CHECK(asked("A100;H100", "FEATURES bf16") == "yes 80-real;90");
  CHECK(asked("A100;H100;B200", "FEATURES wgmma") == "no 90a");
  CHECK(asked("A100;B200", "FEATURES wgmma") == "no");
  CHECK(asked("H100", "FEATURES wgmma") == "no 90a");
  CHECK(asked("90a", "FEATURES wgmma") == "yes 90a");
  CHECK(asked("", "FEATURES fp4", "90;100-real;120") == "no 100f-real;120f");
  CHECK(asked("", "FEATURES bf16", "OFF") == "no");
  CHECK(asked("portable", "SHARED_MEMORY 64KiB") == "yes 75-real;80-real;90-real;100-real;120");
  CHECK(asked("H100;MI250X", "FEATURES fp8") == "no 90");
}

TEST_CASE("ptxas overrules the table") {
  Compiler compiler = nvcc("13.0");
  compiler.assembled = {"tcgen05 130f"};
  compiler.not_assembled = {"fp8 89"};
  CHECK(compiles_for(machine_code(sm(130), 'f'), *find_gpu_feature("tcgen05"), compiler));
  CHECK_FALSE(compiles_for(machine_code(sm(89)), *find_gpu_feature("fp8"), compiler));
}

TEST_CASE("Turing chips without tensor cores") {
  for (const char* name :
       {"NVIDIA GeForce GTX 1650 Ti", "Quadro T2000", "NVIDIA T400 4GB", "GeForce MX450"})
    CHECK(lacks_tensor_cores(name, {}));
  for (const char* name : {"Tesla T4", "NVIDIA T4G", "GeForce RTX 2060", ""})
    CHECK_FALSE(lacks_tensor_cores(name, {}));
  for (const int id : {0x1f80, 0x1fff, 0x2180, 0x21ff}) CHECK(lacks_tensor_cores("", id));
  for (const int id : {0x1f7f, 0x1eb8, 0x2200}) CHECK_FALSE(lacks_tensor_cores("", id));
}

}  // namespace gpuprobe::test
