#include "inventory/rules/mask.hpp"
#include "inventory/rules/selection.hpp"
#include "machine/rules/assembly.hpp"
#include "machine/rules/visibility.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

Device card(const char* vendor, const char* api, const char* uuid, const char* bus) {
  Device device;
  device.vendor = vendor;
  device.apis = {api};
  device.uuid = uuid;
  device.pci_bus_id = bus;
  return device;
}

std::string left_visible(const char* mask) {
  Devices devices{card("nvidia", "nvml", "GPU-aa", ""), card("nvidia", "nvml", "GPU-ab", ""),
                  card("nvidia", "nvml", "GPU-c", "")};
  mark_hidden(devices, mask, false);
  std::string visible;
  for (std::size_t i = 0; i < devices.size(); ++i)
    visible += devices[i].hidden ? "" : std::to_string(i);
  return visible;
}

}  // namespace

TEST_CASE("CUDA_VISIBLE_DEVICES") {
  const std::pair<const char*, const char*> rows[] = {
      {"", ""},         {"2,1", "12"},       {"0,2,-1,1", "02"}, {"99", ""},
      {"0,1,0", ""},    {"1gpu2, 2x", "12"}, {"GPU-c", "2"},     {"GPU-a", ""},
      {"0,GPU-c", "0"}, {"+1,-0", "01"},     {"GPU-AB", "1"},    {"gpu-ab", ""},
      {"GPU-cx", "2"}};
  for (const auto& row : rows)
    CHECK_MESSAGE(left_visible(row.first) == row.second, std::string(row.first));
}

TEST_CASE("devices are joined by identity, never by position") {
  Devices devices{card("nvidia", "cuda", "GPU-b", "0000:02:00.0"),
                  card("nvidia", "cuda", "GPU-a", "0000:01:00.0")};
  Device first = card("nvidia", "nvml", "GPU-a", "0000:01:00.0");
  first.utilization = 70;
  join_devices(devices, {first, card("nvidia", "nvml", "GPU-z", "0000:03:00.0")});
  REQUIRE(devices.size() == 3);
  CHECK_FALSE(devices[0].utilization);
  CHECK(devices[1].utilization == Number(70));
}

TEST_CASE("one card that several APIs see is one device") {
  Devices devices{card("intel", "pci", "", "0000:00:02.0"),
                  card("nvidia", "pci", "", "0000:01:00.0")};
  Devices vulkan{card("nvidia", "vulkan", "", "0000:01:00.0"),
                 card("intel", "vulkan", "", "0000:00:02.0")};
  vulkan[0].usable = vulkan[1].usable = true;
  join_other_api(devices, vulkan);
  join_other_api(devices, {card("intel", "opencl", "", "")});
  REQUIRE(devices.size() == 2);
  CHECK(join(devices[0].apis, ",") == "pci,vulkan,opencl");
  CHECK(devices[0].usable);
  CHECK_FALSE(devices[1].usable);  // CUDA does not work on it.
}

TEST_CASE("a new HIP mask counts as the one in force does") {
  Device second = card("amd", "kfd", "", "");
  second.hip_index = 1;
  CHECK(mask_for({second}, "3,2", "").value == "2");
  CHECK(mask_for({second}, "", "").value == "1");
}

TEST_CASE("the random order reaches every GPU") {
  Machine machine;
  Devices& devices = machine.devices = Devices(3, card("nvidia", "cuda", "", ""));
  for (std::size_t i = 0; i < devices.size(); ++i) {
    devices[i].cuda_index = i;
    devices[i].usable = true;
    devices[i].apis.push_back("nvml");
  }
  SelectOptions options;
  options.order = SelectOptions::Order::random;
  unsigned seen = 0;
  for (std::uint32_t seed = 0; seed < 30; ++seed)
    seen |= 1U << select_devices(machine, options, seed).indices.at(0);
  CHECK(seen == 7);
}

}  // namespace gpuprobe::test
