#include "check/rules/supposed_driver.hpp"

#include "gpu/tables/releases.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

TEST_CASE("a driver supports a GPU from its first branch to its last") {
  struct Row {
    int capability;
    const char* driver;
    const char* needed;
  };
  // The first branches are those in whose README NVIDIA first lists a card of the architecture.
  const Row rows[] = {
      {90, "515.105.01", "driver 520 or newer"},
      {90, "520.61.05", "any"},
      {100, "565.77", "driver 570 or newer"},
      {100, "570", "any"},
      {120, "566.36", "driver 570 or newer"},
      {120, "572.16", "any"},
      {70, "581.57", "any"},
      {70, "590", "driver 580 or older"},
      {35, "475.14", "any"},
      {35, "495.29.05", "driver 470 or older"},
      {75, "620", "any"},
      {103, "575.64.05", "driver 580 or newer"},
      {121, "575.64.05", "driver 580 or newer"},
      {121, "580.95.05", "any"},
      {72, "595", "any"},  // A Jetson.
  };
  for (const Row& row : rows) {
    CAPTURE(row.capability);
    CAPTURE(row.driver);
    const std::optional<DriverGap> gap =
        driver_gap(sm(row.capability), {row.driver, cuda_of_driver(row.driver), {}});
    CHECK((gap ? gap->needed : "any") == row.needed);
  }
}

}  // namespace
}  // namespace gpuprobe::test
