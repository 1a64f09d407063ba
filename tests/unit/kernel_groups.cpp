#include "build/rules/kernel_groups.hpp"
#include "build/rules/requirement_words.hpp"
#include "build/rules/source_check.hpp"
#include "configured.hpp"

namespace gpuprobe::test {
namespace {

CudaChoice build_for(const char* targets) {
  Request request;
  request.targets = targets;
  return answer_on({}, request).cuda;
}

std::string written_for(const char* words, const char* targets) {
  return cmake_text(
      list_written_for(split(words, " "), meant_gpus(build_for(targets)), nvcc("13.0")));
}

// The list for a source that compiles for the given architectures alone, and how many tries it
// takes.
std::string list_after_tries(const char* targets, const char* takers) {
  const CudaChoice build = build_for(targets);
  Tries tries;
  for (ArchList next; !(next = next_tries(build, nvcc("13.0"), tries)).empty();) {
    for (const Arch& entry : next)
      merge(includes(split(takers, " "), arch_name(entry)) ? tries.passed : tries.failed, entry);
  }
  return format("{} after {}", {cmake_text(list_that_compiles(build, tries)),
                                tries.passed.size() + tries.failed.size()});
}

}  // namespace

TEST_CASE("each GPU gets the highest architecture that a group was written for") {
  CHECK(written_for("8.0", "A100;RTX 3090;L4") == "80-real");
  CHECK(written_for("8.0 8.9 9.0a", "RTX 3090;L4;H100") == "80-real;89-real;90a-real");
  CHECK(written_for("8.0", "T4;H100;Jetson AGX Orin").empty());
  CHECK(written_for("8.0+PTX", "H100") == "80-virtual");
  CHECK(written_for("8.0+PTX", "A100;H100") == "80");
  CHECK(written_for("8.6 10.0f", "portable") == "86-real;100f-real");
  // This compiler has dropped 7.0, whose code a T4 runs, and 6.1, whose code it does not.
  CHECK(written_for("7.0 8.0", "T4") == "75-real");
  CHECK(written_for("6.1 8.0", "T4").empty());
  CHECK_HAS(refusal([] { written_for("portable", "T4"); }), "WRITTEN_FOR 8.0");
}

TEST_CASE("where a group runs") {
  const auto condition = [](const char* list, const char* needs = "") {
    return run_on_condition({"", parse_cmake_list(list), parse_requirements(split(needs, " "))});
  };
  CHECK(condition("90a") == "((cc) == 90)");
  CHECK(condition("89-real;90") == "((cc) >= 89)");
  CHECK(condition("80-real") == "(((cc) >= 80 && (cc) <= 86) || (cc) == 89)");
  CHECK(condition("80-real", "SHARED_MEMORY 128KiB") == "(((cc) >= 80 && (cc) <= 85))");
  CHECK(condition("") == "(0 && (cc))");
}

TEST_CASE("a source is tried with a suffix only where it fails without") {
  CHECK(list_after_tries("A100;H100", "80 90 90a") == "80-real;90 after 2");
  CHECK(list_after_tries("A100;H100;B200", "90a") == "90a after 6");
  CHECK(list_after_tries("B200", "100a 100f") == "100f after 2");
  CHECK(list_after_tries("portable", "89 90 100 120") == "89-real;90-real;100-real;120 after 7");
  CHECK(list_after_tries("portable", "100a 103a").rfind("100a-real;103a ", 0) == 0);
  CHECK(list_after_tries("90-real", "90a") == "90a-real after 2");
  CHECK(list_after_tries("T4", "") == " after 1");
}

}  // namespace gpuprobe::test
