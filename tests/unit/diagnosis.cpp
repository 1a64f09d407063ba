#include "machine/rules/diagnosis.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

using State = SourceReport::State;

SourceReport failed_with(int status) {
  SourceReport report;
  report.state = status ? State::failed : State::absent;
  report.failed_call = "cuInit";
  report.status = status;
  return report;
}

}  // namespace

TEST_CASE("why CUDA does not work") {
  const struct {
    int cuda;  // 0 is a driver that is not there.
    int nvml;
    const char* bound_to;  // Null without a card.
    const char* module;
    const char* cause;
  } rows[] = {
      {0, 0, nullptr, "", "no-gpu"},
      {cuda_status::no_device, 0, nullptr, "", "no-gpu"},
      {0, 0, "", "", "no-driver"},
      {0, 0, "nouveau", "", "wrong-kernel-driver"},
      {cuda_status::no_device, 0, "vfio-pci", "580.65", "wrong-kernel-driver"},
      {cuda_status::stub_library, 0, "nvidia", "580.65", "stub-driver"},
      {cuda_status::driver_mismatch, nvml_status::version_mismatch, "nvidia", "580.65",
       "driver-mismatch"},
      {cuda_status::compat_not_supported, 0, "nvidia", "580.65", "driver-shadowed"},
      {cuda_status::compat_not_supported, nvml_status::version_mismatch, "nvidia", "580.65",
       "driver-mismatch"},
      {cuda_status::first_of_mps, 0, "nvidia", "580.65", "mps-unavailable"},
      {cuda_status::last_of_mps, 0, "nvidia", "580.65", "mps-unavailable"},
      {cuda_status::not_licensed, 0, "nvidia", "580.65", "vgpu-unlicensed"},
      {cuda_status::system_not_ready, 0, "nvidia", "580.65", "fabric-not-ready"},
      {cuda_status::unknown, 0, "nvidia", "580.65", "uvm-unavailable"},
      {cuda_status::not_initialized, 0, "nvidia", "580.65", "forked-after-init"},
      {cuda_status::no_device, nvml_status::no_permission, "nvidia", "580.65", "permission-denied"},
      {cuda_status::out_of_memory, 0, "nvidia", "580.65", "driver-error"},
  };
  for (const auto& row : rows) {
    Devices cards;
    if (row.bound_to) {
      Device& card = cards.emplace_back();
      card.vendor = "nvidia";
      card.kernel_driver = row.bound_to;
    }
    Evidence evidence;
    evidence.kernel_module = row.module;
    CHECK(codes(diagnose(failed_with(row.cuda), failed_with(row.nvml), cards, evidence)) ==
          format("error:{}", {row.cause}));
  }
}

TEST_CASE("the fix follows the evidence") {
  const struct {
    int cuda;
    void (*arrange)(Evidence&);
    const char* fix;
  } rows[] = {
      {cuda_status::operating_system, [](Evidence&) {}, "Relax the sandbox"},
      {cuda_status::no_device, [](Evidence&) {}, "NVRM messages"},
      {cuda_status::no_device, [](Evidence& seen) { seen.container = true; }, "--gpus all"},
      {cuda_status::no_device, [](Evidence& seen) { seen.kernel_module = ""; }, "modprobe nvidia"},
      {0, [](Evidence& seen) { seen.wsl = true; }, "in Windows, never in WSL"},
      {cuda_status::unknown,
       [](Evidence& seen) {
         seen.jetson = true;
         seen.denied_node = "/dev/nvmap";
       },
       "usermod -aG video,render"},
      {cuda_status::unknown,
       [](Evidence& seen) {
         seen.jetson = seen.container = true;
         seen.denied_node = "/dev/nvmap";
       },
       "--group-add video"},
  };
  Device card;
  card.vendor = "nvidia";
  card.kernel_driver = "nvidia";
  for (const auto& row : rows) {
    Evidence evidence;
    evidence.kernel_module = "580.65";
    row.arrange(evidence);
    CHECK_HAS(diagnose(failed_with(row.cuda), failed_with(0), {card}, evidence).at(0).fix, row.fix);
  }
}

}  // namespace gpuprobe::test
