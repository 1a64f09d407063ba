#include "toolchain/rules/plan.hpp"

#include "fleet/rules/toolkit_range.hpp"
#include "support.hpp"
#include "toolchain/rules/portable.hpp"

namespace gpuprobe::test {
namespace {

std::string planned(const Targets& targets, const char* toolkit,
                    Specialize specialize = Specialize::off) {
  const Plan plan = plan_architectures(targets, nvcc(toolkit), specialize);
  CHECK(plan.reasons.size() == plan.list.size());
  return std::string(trim(format("{} {}", {cmake_text(plan.list), codes(plan.findings)})));
}

}  // namespace

TEST_CASE("plans") {
  CHECK(planned({target_of(90), target_of(80)}, "13.0") == "80-real;90");
  CHECK(planned({target_of(120)}, "12.4") == "90-virtual warning:compiler-too-old");
  CHECK(planned({target_of(90), target_of(120)}, "12.4") == "90 warning:compiler-too-old");
  CHECK(planned({target_of(107)}, "13.0") == "103");
  CHECK(planned({target_of(86), target_of(61)}, "13.0") == "86 warning:gpu-too-old");
  CHECK(planned({target_of(70, "", "")}, "13.0") == "error:gpu-too-old");
  CHECK(planned({target_of(70, "13.0")}, "12.9") == "70");
  CHECK(planned({target_of(80, "12.2"), target_of(86, "12.2")}, "12.9") == "80-real;86");
  CHECK(planned({target_of(80, "12.2")}, "13.0") == "80 warning:driver-too-old");
  CHECK(planned({target_of(120, "12.2")}, "12.4") ==
        "90-virtual warning:compiler-too-old warning:ptx-too-new");
  CHECK(planned({target_of(87), target_of(86)}, "12.9") == "86-real;87");
}

TEST_CASE("suffixes go only where they exist") {
  CHECK(planned({target_of(80), target_of(90)}, "13.0", Specialize::arch) == "80-real;90a");
  CHECK(planned({target_of(90), target_of(100)}, "13.0", Specialize::family) == "90-real;100f");
  CHECK(planned({target_of(107)}, "13.0", Specialize::arch) == "103");
  Target spelled = target_of(90);
  spelled.form = Target::Form::real_only;
  CHECK(planned({spelled, target_of(100)}, "13.0", Specialize::arch) == "90a-real;100a");
}

TEST_CASE("portable has Jetsons on Arm only") {
  const auto list = [](const char* toolkit, bool arm) {
    const Compiler compiler = nvcc(toolkit);
    return planned(portable_targets(portable_gpus(compiler, arm), compiler, Specialize::off),
                   toolkit);
  };
  CHECK(list("13.0", false) == "75-real;80-real;90-real;100-real;120");
  CHECK(list("13.0", true) == "75-real;80-real;87-real;90-real;100-real;110-real;120");
  CHECK(list("12.4", false) == "50-real;60-real;70-real;80-real;90");
}

TEST_CASE("the newest toolkit that a fleet allows") {
  const ToolkitRange by_driver =
      allowed_toolkits({target_of(80, "12.2", "a"), target_of(90, "13.0", "b")});
  CHECK(by_driver.newest.str() == "12.9");
  CHECK(by_driver.newest_with_ptx.str() == "12.2");
  CHECK_HAS(by_driver.limit, "on a has");
  CHECK(allowed_toolkits({target_of(70, "13.0", "a"), target_of(120, "13.0", "b")}).newest.str() ==
        "12.9");
  const ToolkitRange none =
      allowed_toolkits({target_of(37, "11.4", "old"), target_of(120, "13.0", "new")});
  CHECK_FALSE(none.newest);
  CHECK_HAS(none.limit, "on new needs toolkit 12.8, but compute capability 3.7 on old has");
}

}  // namespace gpuprobe::test
