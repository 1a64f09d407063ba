// Against the newest toolkit's own calculator.
#include <cuda_occupancy.h>

#include <random>

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/multiprocessors.hpp"
#include "kernels/rules/launches.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

int toolkits_blocks(const Multiprocessor& unit, const Resources& kernel, const Launch& launch) {
  const Capability gpu = unit.capability;
  cudaOccDeviceProp device;
  device.computeMajor = gpu.major;
  device.computeMinor = gpu.minor;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = unit.threads;
  device.regsPerBlock = gpu == sm(53) || gpu == sm(62) ? 32768 : 65536;
  device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = std::size_t{48} * 1024;
  device.sharedMemPerMultiprocessor = static_cast<std::size_t>(unit.shared_memory_kib) * 1024;
  device.sharedMemPerBlockOptin = static_cast<std::size_t>(shared_memory_optin(gpu));
  device.reservedSharedMemPerBlock = gpu.major >= 8 ? 1024 : 0;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = static_cast<int>(kernel.registers.value_or(0));
  function.sharedSizeBytes = static_cast<std::size_t>(kernel.shared_memory.value_or(0));
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = static_cast<std::size_t>(launch.shared_memory);
  function.numBlockBarriers = kernel.barriers;
  const cudaOccDeviceState state;
  cudaOccResult result;
  REQUIRE(cudaOccMaxActiveBlocksPerMultiprocessor(
              &result, &device, &function, &state, static_cast<int>(launch.threads.value_or(0)),
              function.maxDynamicSharedSizeBytes) == CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

}  // namespace

TEST_CASE("launches and resident blocks are those of cuda_occupancy.h") {
  std::mt19937 random(23);
  // As often small as large.
  const auto up_to = [&random](std::int64_t most) {
    return static_cast<std::int64_t>(random() >> 1U) % (1 + (most >> (random() % 3 * 2)));
  };
  for (const Architecture& architecture : architectures) {
    const Capability gpu = architecture.capability;
    if (gpu.major < 5) continue;
    const Multiprocessor* unit = find_multiprocessor(gpu);
    REQUIRE(unit);
    for (int round = 0; round < 5000; ++round) {
      KernelReport kernel;
      kernel.gpus.emplace_back().state = KernelState::runs;
      Resources& resources = kernel.gpus[0].resources;
      resources.registers = 1 + up_to(254);
      resources.shared_memory = up_to(49152) * up_to(1);
      resources.barriers = static_cast<int>(up_to(16));
      Launch launch;
      launch.threads = 1 + up_to(1100);
      launch.shared_memory =
          round % 10 == 0 ? shared_memory_optin(gpu) - *resources.shared_memory + round % 3 - 1
                          : up_to(240000) * up_to(2) / 2;
      launch.shared_memory = std::max<std::int64_t>(launch.shared_memory, 0);
      const int blocks = toolkits_blocks(*unit, resources, launch);
      const LaunchFit fit = judge_launch(launch, kernel, 0, Gpu(gpu));
      INFO(gpu.number(), " round ", round);
      REQUIRE(fit.residency.value_or(Residency{-1}).blocks == blocks);
      REQUIRE(launches(fit) == (blocks > 0));
    }
  }
}

}  // namespace gpuprobe::test
