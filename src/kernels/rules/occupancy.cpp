#include "kernels/rules/occupancy.hpp"

#include <algorithm>

#include "gpu/tables/multiprocessors.hpp"

namespace gpuprobe::kernels {
namespace {

constexpr std::int64_t threads_in_warp = 32;
constexpr std::int64_t register_file = 65536;

std::int64_t rounded_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// A warp takes its registers in units of 256, from one of the equal `parts` of the `available`
// ones.
std::int64_t warps_for_registers(std::int64_t registers, std::int64_t available,
                                 std::int64_t parts) {
  return available / parts /
         rounded_up(std::max<std::int64_t>(registers, 1) * threads_in_warp, 256) * parts;
}

}  // namespace

std::int64_t threads_for_registers(std::int64_t registers, Capability gpu) {
  const std::int64_t available = gpu == sm(53) || gpu == sm(62) ? register_file / 2 : register_file;
  return std::min(warps_for_registers(registers, available, 4) * threads_in_warp,
                  most_threads_in_block);
}

Number largest_block(const Resources& kernel, Capability gpu) {
  if (!kernel.registers) return {};
  return std::min(threads_for_registers(*kernel.registers, gpu),
                  kernel.launch_bound.value_or(most_threads_in_block));
}

std::optional<Residency> resident_blocks(const Resources& kernel, Capability gpu,
                                         std::int64_t threads, std::int64_t dynamic_memory) {
  using Limit = Residency::Limit;
  const Multiprocessor* unit = find_multiprocessor(gpu);
  if (!unit || !kernel.registers) return {};
  Residency least{unit->blocks, Limit::blocks};
  const auto limit_by = [&least](Limit limit, std::int64_t available, std::int64_t each) {
    if (each > 0 && available / each < least.blocks) least = {available / each, limit};
  };
  const std::int64_t warps = rounded_up(threads, threads_in_warp) / threads_in_warp;
  limit_by(Limit::threads, unit->threads / threads_in_warp, warps);
  if (unit->barriers > 0) limit_by(Limit::barriers, unit->barriers, kernel.barriers);
  limit_by(Limit::registers,
           warps_for_registers(*kernel.registers, register_file, gpu == sm(60) ? 2 : 4), warps);
  const bool reserves = gpu.major >= 8;
  const std::int64_t shared =
      kernel.shared_memory.value_or(0) + dynamic_memory + (reserves ? 1024 : 0);
  limit_by(Limit::shared_memory, std::int64_t{1024} * unit->shared_memory_kib,
           rounded_up(shared, reserves ? 128 : 256));
  return least;
}

}  // namespace gpuprobe::kernels
