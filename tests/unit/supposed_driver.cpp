#include "decide/supposed_driver.hpp"

#include "knowledge/releases.hpp"
#include "support.hpp"

namespace gpuprobe::detail {
namespace {

TEST_CASE("a driver supports a GPU from its first toolkit to its last branch") {
  struct Row {
    int capability;
    const char* driver;
    const char* needed;
  };
  // The first branches are those in whose README NVIDIA first lists a card of the architecture.
  const Row rows[] = {
      {90, "515.105.01", "driver 520 or newer"},
      {90, "520.61.05", ""},
      {100, "565.77", "driver 570 or newer"},
      {100, "570", ""},
      {120, "566.36", "driver 570 or newer"},
      {120, "572.16", ""},
      {70, "581.57", ""},
      {70, "590", "driver 580 or older"},
      {35, "475.14", ""},
      {35, "495.29.05", "driver 470 or older"},
      {75, "620", ""},
      {72, "595", ""},   // A Jetson's driver comes with JetPack.
      {130, "535", ""},  // It is not in the table.
  };
  for (const Row& row : rows) {
    CAPTURE(row.capability);
    CAPTURE(row.driver);
    const std::optional<DriverGap> gap =
        driver_gap(sm(row.capability), {row.driver, cuda_of_driver(row.driver), {}});
    CHECK((gap ? gap->needed : "") == row.needed);
  }
}

}  // namespace
}  // namespace gpuprobe::detail
