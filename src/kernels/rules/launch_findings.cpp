#include "kernels/rules/launch_findings.hpp"

#include <algorithm>

#include "kernels/rules/hollow_kernels.hpp"

namespace gpuprobe::kernels {
namespace {

struct Explained {
  std::string cause;
  std::string fix;
};

Explained about_residency(const Launch& launch, const Resources& resources, const LaunchFit& fit) {
  using Limit = Residency::Limit;
  const Residency residency = fit.residency.value_or(Residency());
  std::string limit = "the GPU's most blocks";
  if (residency.limit == Limit::threads) limit = "the GPU's most threads";
  if (residency.limit == Limit::barriers) limit = format("its {} barriers", {resources.barriers});
  if (residency.limit == Limit::registers)
    limit = format("its {} registers", {resources.registers.value_or(0)});
  if (residency.limit == Limit::shared_memory)
    limit = format("its {} bytes of shared memory",
                   {resources.shared_memory.value_or(0) + launch.shared_memory});
  const std::int64_t threads = fit.threads.value_or(0);
  const std::int64_t wanted = launch.blocks_per_sm.value_or(0);
  return {
      format("{} blocks of {} threads are expected on a multiprocessor, but {} allow {}",
             {wanted, threads, limit, residency.blocks}),
      format("Count on {} there, or {}.",
             {residency.blocks, residency.limit == Limit::registers
                                    ? format("give it __launch_bounds__({}, {})", {threads, wanted})
                                    : "make its blocks smaller"})};
}

Explained about_obstacle(LaunchFit::Obstacle obstacle, const Launch& launch,
                         const KernelOnGpu& kernel, const Gpu& gpu, const LaunchFit& fit) {
  using Obstacle = LaunchFit::Obstacle;
  const Resources& resources = kernel.resources;
  const std::int64_t threads = fit.threads.value_or(0);
  const std::int64_t most = kernel.max_block.value_or(most_threads_in_block);
  const std::string fewer = format("Launch it with at most {} threads", {most});
  switch (obstacle) {
    case Obstacle::hollow:
      if (kernel.object.empty())
        return {"its source file has no code that this GPU can take",
                "Build it for this GPU, or leave the GPU out. `gpuprobe check` says more."};
      return {format("it is {} there",
                     {kernel.state == KernelState::trap ? "a trap" : state_name(kernel.state)}),
              "Look for a test of __CUDA_ARCH__ around it, or leave this GPU out."};
    case Obstacle::block_limit:
      return {format("a block has {} threads, but the GPU allows {}", {threads, most}),
              fewer + "."};
    case Obstacle::launch_bound:
      return {format("a block has {} threads, but its __launch_bounds__ allow {}", {threads, most}),
              fewer + ", or raise the bound."};
    case Obstacle::exact_block:
      return {format("a block has {} threads, but it requires exactly {}",
                     {threads, resources.launch_bound.value_or(0)}),
              "Launch it with the block that it was compiled for."};
    case Obstacle::registers:
      return {format("a block has {} threads, but its {} registers allow {}",
                     {threads, resources.registers.value_or(0), most}),
              threads > most_threads_in_block
                  ? fewer + "."
                  : format("{}, or give it __launch_bounds__({}).", {fewer, threads})};
    case Obstacle::shared_memory: {
      const std::int64_t own = resources.shared_memory.value_or(0);
      return {
          format("it needs {} bytes of dynamic and {} of static shared memory, but the GPU allows "
                 "{} in all",
                 {launch.shared_memory, own, most_shared_memory(gpu)}),
          format("Launch it with at most {} bytes there, as with a smaller tile or fewer stages.",
                 {std::max<std::int64_t>(most_shared_memory(gpu) - own, 0)})};
    }
    case Obstacle::resident_blocks: return about_residency(launch, resources, fit);
    case Obstacle::spills: break;
  }
  return {
      format("it has {} registers, and spills {}",
             {resources.registers.value_or(0), spills_text(resources.spills.value_or(Spills()))}),
      spills_advice};
}

Explained about_doubt(LaunchFit::Doubt doubt) {
  using Doubt = LaunchFit::Doubt;
  switch (doubt) {
    case Doubt::not_assembled:
      return {"there is only PTX, which no ptxas here has assembled",
              "Build machine code for the GPU, or use a toolkit that knows it."};
    case Doubt::awaits_link:
      return {"the code is relocatable, and its device link may add registers and shared memory",
              "Check the program or shared library that it is linked into."};
    case Doubt::unknown_gpu:
      return {"the limits of that GPU are not known", "Try the launch on it."};
    case Doubt::no_threads:
      return {"resident blocks depend on the threads of a block, which nothing names",
              "Add THREADS."};
    case Doubt::spills:
      return {"there is a stack, and ptxas says only from CUDA 12.8 on whether it holds spills",
              "Use a newer toolkit, or read the output of -Xptxas=-v."};
    default: return {"the code that the GPU takes cannot be read", "See `gpuprobe kernels`."};
  }
}

}  // namespace

std::string spills_text(const Spills& spills) {
  return format("{} bytes of stores and {} of loads", {spills.stored, spills.loaded});
}

void LaunchFindings::judge(const KernelReport& kernel, std::size_t target, const Gpu& gpu) {
  constexpr std::size_t most_named = 10;
  const LaunchFit fit = judge_launch(launch_, kernel, target, gpu);
  if (!launches(fit).has_value()) {
    doubts_[fit.doubt].kernels.insert(short_kernel_name(kernel.name));
    append_once(doubts_[fit.doubt].gpus, gpu_label(gpu));
  }
  for (const LaunchFit::Obstacle obstacle : fit.obstacles) {
    if (failures_.size() == most_named) {
      ++further_failures_;
      continue;
    }
    const Explained words = about_obstacle(obstacle, launch_, kernel.gpus[target], gpu, fit);
    add(failures_, obstacle == LaunchFit::Obstacle::spills ? Code::spills : Code::launch_fails,
        format("{} on {}: {}", {short_kernel_name(kernel.name, 300), gpu_label(gpu), words.cause}),
        words.fix);
  }
}

Findings LaunchFindings::findings() const {
  Findings findings = failures_;
  if (further_failures_ > 0)
    add(findings, Code::launch_fails, format("and {} more", {further_failures_}),
        "`gpuprobe kernels --verbose` lists every kernel.");
  for (const auto& [doubt, doubted] : doubts_) {
    const Explained words = about_doubt(doubt);
    add(findings, Code::kernels_unknown,
        format("cannot tell whether {} can be launched as expected on {}: {}",
               {list_text({doubted.kernels.begin(), doubted.kernels.end()}, 3),
                list_text(doubted.gpus, 4), words.cause}),
        words.fix);
  }
  return findings;
}

}  // namespace gpuprobe::kernels
