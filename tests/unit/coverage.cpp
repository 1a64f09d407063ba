#include "gpu/rules/coverage.hpp"

#include "binary/rules/file_verdict.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

std::string verdict(const char* list, const Target& target, const char* toolkit = "") {
  return verdict_name(
      verdict_of(cover(parse_cmake_list(list), provenance_of(Version::parse(toolkit)), target)));
}

FatBinary fat_binary(const char* list, FatBinary::Place place = FatBinary::Place::loaded) {
  FatBinary result{place, {}};
  for (const Arch& arch : parse_cmake_list(list)) {
    if (arch.real)
      result.objects.push_back(
          {CodeObject::Kind::sass, arch.capability, arch.suffix, {1, 7}, {}, {}, {}});
    if (arch.ptx)
      result.objects.push_back(
          {CodeObject::Kind::ptx, arch.capability, arch.suffix, {8, 4}, {}, {}, {}});
  }
  return result;
}

std::string file_verdict(const std::vector<FatBinary>& fat_binaries, const Target& target,
                         const char* damage = "") {
  return verdict_name(judge_code({true, fat_binaries, 0, damage}, target).verdict);
}

}  // namespace

TEST_CASE("which code runs where") {
  const struct {
    const char* list;
    int gpu;
    const char* verdict;
  } rows[] = {
      {"70-real", 50, "fails"},     {"80-real", 86, "runs"},   {"86-real", 80, "fails"},
      {"80-real", 90, "fails"},     {"80", 90, "jit"},         {"90", 89, "fails"},
      {"90a", 90, "runs"},          {"90a", 100, "fails"},     {"120a", 121, "fails"},
      {"100f", 103, "runs"},        {"103f", 100, "fails"},    {"100f", 110, "fails"},
      {"100f", 101, "fails"},       {"100f", 120, "fails"},    {"100f-virtual", 107, "jit"},
      {"100-real", 120, "fails"},   {"120-real", 121, "runs"}, {"80-real", 87, "fails"},
      {"80-virtual", 87, "jit"},    {"87-real", 89, "fails"},  {"80-real", 88, "unknown"},
      {"101-real", 110, "unknown"}, {"120", 150, "jit"},
  };
  for (const auto& row : rows) {
    INFO(row.list, " on ", row.gpu);
    CHECK(verdict(row.list, target_of(row.gpu), "12.9") == row.verdict);
  }
  CHECK(verdict("80-real", target_of(87), "13.2") == "unknown");
}

TEST_CASE("the driver limits PTX within a major version, and everything beyond it") {
  CHECK(verdict("80-real", target_of(80, "12.2"), "12.9") == "runs");
  CHECK(verdict("80-virtual", target_of(80, "12.2"), "12.9") == "fails");
  CHECK(verdict("80-virtual", target_of(80, "12.5"), "12.6") == "jit");  // Both have PTX 8.5.
  CHECK(verdict("80", target_of(80, "12.9"), "13.0") == "fails");
}

TEST_CASE("AMD's code needs its own GPU, or its generic family") {
  CHECK(gfx_fit({"gfx90a"}, {"gfx90a"}) == Fit::yes);
  CHECK(gfx_fit({"gfx1030"}, {"gfx1031"}) == Fit::no);
  CHECK(gfx_fit({"gfx10-3-generic"}, {"gfx1031"}) == Fit::yes);
  CHECK(gfx_fit({"gfx9-generic"}, {"gfx90a"}) == Fit::no);
  CHECK(gfx_fit({"gfx90a:xnack+"}, {"gfx90a"}) == Fit::unconfirmed);
  CHECK(gfx_fit({"gfx90a:xnack+"}, {"gfx90a:xnack-"}) == Fit::no);
}

TEST_CASE("each fat binary is judged alone") {
  using Place = FatBinary::Place;
  CHECK(file_verdict({fat_binary("90"), fat_binary("80-real")}, target_of(90)) == "partial");
  CHECK(file_verdict({fat_binary("90"), fat_binary("80")}, target_of(90)) == "jit");
  CHECK(file_verdict({}, target_of(90)) == "no-gpu-code");
  CHECK(file_verdict({fat_binary("90")}, target_of(90), "cut short") == "unknown");
  CHECK(file_verdict({fat_binary("75-real"), fat_binary("90", Place::embedded)}, target_of(90)) ==
        "fails");
}

TEST_CASE("the driver takes a link's result that fits, and else links its inputs anew") {
  using Place = FatBinary::Place;
  const auto linked = [](const char* result, const Strings& inputs, int capability) {
    DeviceCode code{true, {fat_binary(result, Place::link_result)}, 1, {}};
    for (const std::string& input : inputs)
      code.fat_binaries.push_back(fat_binary(input.c_str(), Place::link_input));
    return std::string(verdict_name(judge_code(code, target_of(capability)).verdict));
  };
  CHECK(linked("80-real", {"80"}, 86) == "runs");
  CHECK(linked("80-real", {"80"}, 90) == "jit");
  CHECK(linked("80-real", {"80-real"}, 90) == "fails");
  CHECK(linked("80-real", {"80", "80-real"}, 90) == "partial");
  CHECK(linked("90-real", {"80-virtual"}, 90) == "runs");
  CHECK(linked("90-real", {"90a-virtual"}, 90) == "fails");
  CHECK(linked("90-real;90a-real", {"90a-virtual"}, 90) == "runs");
  CHECK(linked("75-real", {"90-real"}, 90) == "runs");
  CHECK(linked("75-real", {"90"}, 75) == "fails");
  CHECK(linked("80-real", {"86"}, 86) == "fails");
  CHECK(linked("80-real", {"80", "86"}, 86) == "partial");
  CHECK(linked("80-real;86-real", {"80", "86"}, 86) == "runs");
}

}  // namespace gpuprobe::test
