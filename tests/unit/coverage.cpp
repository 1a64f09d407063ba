#include "gpu/rules/coverage.hpp"

#include "gpu/tables/releases.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

std::string verdict(const char* list, const Target& target, const char* toolkit = "") {
  return verdict_name(
      verdict_of(cover(parse_cmake_list(list), provenance_of(Version::parse(toolkit)), target)));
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

TEST_CASE("a driver is too old by its full version") {
  const struct {
    const char* driver;
    const char* toolkit;
    bool too_old;
  } rows[] = {
      {"525.53", "12.0", true},     {"525.60.11", "12.9", true}, {"525.60.13", "12.9", false},
      {"525.60", "12.0", false},    {"525", "12.0", false},      {"528.33", "12.0", false},
      {"580.65.05", "13.0", true},  {"580.88", "13.2", false},   {"450.51.06", "11.8", true},
      {"450.51.06", "11.0", false}, {"525.53", "11.8", false},   {"575.57.08", "13.0", true}};
  for (const auto& row : rows) {
    INFO(std::string(row.driver), " for ", std::string(row.toolkit));
    CHECK(driver_is_too_old({row.driver, cuda_of_driver(row.driver), {}},
                            Version::parse(row.toolkit)) == row.too_old);
  }
  CHECK_FALSE(driver_is_too_old({"535.54.03", {13, 0}, {}}, {13, 0}));  // With cuda-compat.
  CHECK(driver_needed_for({12, 0}, {"525.53", {12, 0}, {}}) == "driver 525.60.13 or newer");
}

TEST_CASE("AMD's code needs its own GPU, or its generic family") {
  CHECK(gfx_fit({"gfx90a"}, {"gfx90a"}) == Fit::yes);
  CHECK(gfx_fit({"gfx1030"}, {"gfx1031"}) == Fit::no);
  CHECK(gfx_fit({"gfx10-3-generic"}, {"gfx1031"}) == Fit::yes);
  CHECK(gfx_fit({"gfx9-generic"}, {"gfx90a"}) == Fit::no);
  CHECK(gfx_fit({"gfx90a:xnack+"}, {"gfx90a"}) == Fit::unconfirmed);
  CHECK(gfx_fit({"gfx90a:xnack+"}, {"gfx90a:xnack-"}) == Fit::no);
}

}  // namespace gpuprobe::test
