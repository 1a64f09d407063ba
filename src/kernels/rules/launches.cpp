#include "kernels/rules/launches.hpp"

#include "gpu/tables/architectures.hpp"
#include "gpu/tables/multiprocessors.hpp"
#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::kernels {
namespace {

constexpr std::int64_t largest_launch_value = std::int64_t{1} << 40U;

void judge_threads(LaunchFit& fit, std::int64_t threads, const Resources& kernel, Capability gpu) {
  using Obstacle = LaunchFit::Obstacle;
  // Only the tightest limit is named.
  const std::int64_t most = largest_block(kernel, gpu).value_or(most_threads_in_block);
  if (kernel.needs_exact_block && threads != kernel.launch_bound) {
    fit.obstacles.push_back(Obstacle::exact_block);
  } else if (threads > most) {
    fit.obstacles.push_back(most == most_threads_in_block ? Obstacle::block_limit
                            : most == kernel.launch_bound ? Obstacle::launch_bound
                                                          : Obstacle::registers);
  }
}

LaunchFit::Doubt doubt_about(const Launch& launch, const KernelOnGpu& kernel, Capability gpu) {
  using Doubt = LaunchFit::Doubt;
  const Resources& resources = kernel.resources;
  if (!resources.registers)
    return starts_with(kernel.object, "compute_") ? Doubt::not_assembled : Doubt::unread;
  if (resources.awaits_link) return Doubt::awaits_link;
  if (!find_multiprocessor(gpu)) return Doubt::unknown_gpu;
  if (launch.blocks_per_sm && !launch.threads && !resources.launch_bound) return Doubt::no_threads;
  return launch.no_spills && !resources.spills ? Doubt::spills : Doubt::none;
}

}  // namespace

std::int64_t parse_launch_count(string_view text, string_view option) {
  const std::int64_t count = parse_number(text).value_or(0);
  if (count == 0 || count > largest_launch_value)
    reject(Code::bad_input, format("{} is \"{}\", which is no number from 1 on", {option, text}),
           "Give one whole number. For a block of 16 x 16 threads that is 256.");
  return count;
}

std::int64_t parse_launch_memory(string_view text, string_view option) {
  const Number size = parse_size(text);
  if (!size || size > largest_launch_value)
    reject(Code::bad_input, format("{} is \"{}\", which is no size", {option, text}),
           "Give the launch's dynamic shared memory in bytes, or as in 100KiB.");
  return *size;
}

std::int64_t most_shared_memory(const Gpu& gpu) {
  return gpu.shared_memory_optin.value_or(shared_memory_optin(gpu.arch));
}

LaunchFit judge_launch(const Launch& launch, const KernelReport& kernel, std::size_t target,
                       const Gpu& gpu) {
  using Obstacle = LaunchFit::Obstacle;
  const KernelOnGpu& there = kernel.gpus[target];
  const Resources& resources = there.resources;
  const Capability capability = gpu.arch.capability();
  LaunchFit fit;
  if (is_hollow(there.state) &&
      !(there.state == KernelState::empty && is_empty_on_purpose(kernel))) {
    fit.obstacles.push_back(Obstacle::hollow);
    return fit;
  }
  fit.doubt = doubt_about(launch, there, capability);
  fit.threads = launch.threads ? launch.threads : resources.launch_bound;
  if (launch.threads) judge_threads(fit, *launch.threads, resources, capability);
  const std::int64_t shared = resources.shared_memory.value_or(0) + launch.shared_memory;
  const bool knows_limit = gpu.shared_memory_optin || find_architecture(capability);
  if (knows_limit && shared > most_shared_memory(gpu))
    fit.obstacles.push_back(Obstacle::shared_memory);
  fit.needs_opt_in = launch.shared_memory > 0 && shared > shared_memory_per_block(gpu.arch);

  if (!fit.obstacles.empty()) {
    fit.residency.emplace();
  } else if (fit.threads) {
    fit.residency = resident_blocks(resources, capability, *fit.threads, launch.shared_memory);
    if (fit.residency && fit.residency->blocks < launch.blocks_per_sm)
      fit.obstacles.push_back(Obstacle::resident_blocks);
  }
  if (launch.no_spills && resources.spills &&
      resources.spills->stored + resources.spills->loaded > 0)
    fit.obstacles.push_back(Obstacle::spills);
  return fit;
}

std::optional<bool> launches(const LaunchFit& fit) {
  if (!fit.obstacles.empty()) return false;
  if (fit.doubt != LaunchFit::Doubt::none) return {};
  return true;
}

}  // namespace gpuprobe::kernels
