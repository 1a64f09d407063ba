#include "startup/rules/verification.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("whether a program may start") {
  const struct {
    const char* build;
    std::vector<int> gpus;
    const char* driver;
    const char* outcome;
  } rows[] = {
      {"", {}, "", "yes"},
      {"architectures=80", {86}, "13.0", "yes"},
      {"architectures=80", {90}, "13.0", "yes note:jit"},
      {"architectures=80-real", {90}, "13.0", "no error:no-kernel-image"},
      {"architectures=80-real", {90, 80}, "13.0", "yes warning:no-kernel-image"},
      {"architectures=80", {}, "13.0", "no error:no-gpu"},
      {"hip=gfx90a", {80}, "13.0", "no error:no-gpu"},
      {"architectures=80 cuda=13.0", {80}, "12.4", "no error:driver-too-old"},
      {"architectures=80 cuda=12.9", {80}, "12.4", "yes"},
      {"architectures=80 cuda=12.9", {90}, "12.4", "no error:ptx-too-new"},
      {"architectures=80 DEVICE_COUNT=2", {80}, "13.0", "no error:requirement-unmet"},
      {"architectures=75 FEATURES=bf16", {75}, "13.0", "no error:requirement-unmet"},
  };
  for (const auto& row : rows) {
    const Verification result =
        judge_lists(Build::parse(row.build), {machine_with(row.gpus, row.driver)});
    INFO(std::string(row.build));
    CHECK(std::string(trim(format("{} {}", {result.ok ? "yes" : "no", codes(result.findings)}))) ==
          row.outcome);
  }
}

TEST_CASE(
    "each code has its own row, and a driver that crashes or hangs means that nothing is known") {
  for (std::size_t i = 0; i < std::size(code_table); ++i)
    CHECK(code_table[i].code == static_cast<Code>(i));
  for (const Code code : {Code::probe_crashed, Code::probe_timeout})
    CHECK(exit_status(false, {make_finding(code, "", "")}) == exit_cannot_tell);
  CHECK(exit_status(false, {make_finding(Code::no_driver, "", "")}) == exit_no);
  CHECK(exit_status(false, {make_finding(Code::bad_target, "", "")}) == exit_bad_input);
}

}  // namespace gpuprobe::test
