#include "binary/rules/advice.hpp"

#include <algorithm>
#include "binary/rules/source_fit.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

constexpr const char* link_advice =
    "Link with nvcc and the objects' own -arch. In CMake, set CUDA_SEPARABLE_COMPILATION and the "
    "same CUDA_ARCHITECTURES on each target.";
constexpr const char* try_it = "Run it on that GPU to find out.";

// Those that the target's own list of architectures made.
bool follows_list(const FatBinary& source) {
  return !source.is_nvidias && !source.declared && source.place != FatBinary::Place::link_result;
}

bool is_of_library_with_own_gpus(const FatBinary& source) {
  return source.declared && !source.declared->is_group;
}

std::string toolkit_advice_for(const ArchList& list, const Gpus& added) {
  Version first;
  Version last;
  for (const Arch& entry : list) {
    const Architecture* known = find_architecture(entry.capability);
    if (!known) continue;
    first = std::max(first, known->first_toolkit);
    if (known->last_toolkit && (!last || known->last_toolkit < last)) last = known->last_toolkit;
  }
  if (last && last < first) return " No toolkit supports all of these, so build twice.";
  if (last) return format(" CUDA {} is the last toolkit that supports them all.", {last});
  const bool adds_newest = std::any_of(added.begin(), added.end(), [&list](const Gpu& gpu) {
    return gpu.arch == GpuArch(list.back().capability);
  });
  return first && adds_newest ? format(" That needs CUDA {} or newer.", {first}) : "";
}

// For a file of the user's, of which some sources have code for the GPUs.
std::string stale_source_advice(const Complaint& complaint) {
  DeviceCode stale;
  for (const FatBinary& source : complaint.code.fat_binaries) {
    if (follows_list(source) && vendor_of(source.objects[0]) == complaint.host.arch.vendor() &&
        !may_run(fit_source(complaint.code, source, complaint.host).coverage))
      stale.fat_binaries.push_back(source);
  }
  return format(
      "An object or library in it has only {}. Compile that again as the rest is compiled. If it "
      "is meant for some GPUs only, add it with gpuprobe_add_kernels().",
      {join(object_names(stale), " ")});
}

std::string new_code_advice(const Complaint& complaint) {
  if (complaint.code.maker != Maker::user)
    return format("Install a release or build of {} that has code for {}.",
                  {complaint.subjects.size() == 1 ? "it" : "them",
                   complaint.gpus.size() == 1 ? "this GPU" : "these GPUs"});
  const std::vector<FatBinary>& sources = complaint.code.fat_binaries;
  if (std::any_of(sources.begin(), sources.end(), is_of_library_with_own_gpus) &&
      std::none_of(sources.begin(), sources.end(), follows_list))
    return "Its kernels are for some GPUs only. Change that in their library's "
           "gpuprobe_set_architectures(), or add kernels for the other GPUs.";
  return complaint.cause.served > 0 && complaint.cause.effect == Effect::partial
             ? stale_source_advice(complaint)
             : rebuild_advice(complaint.code, complaint.gpus);
}

std::string coverage_advice(const Complaint& complaint, const Gpus& working) {
  using Outcome = Coverage::Outcome;
  const Coverage& coverage = complaint.cause.coverage;
  const bool own = complaint.code.maker == Maker::user;
  const std::string driver = driver_advice(complaint.driver_needed, complaint.gpus, working);
  const auto or_driver = [&driver](const std::string& other) {
    return driver.empty() ? format("{}{}.", {upper(other.substr(0, 1)), other.substr(1)})
                          : format("{}, or {}.", {driver, other});
  };
  switch (coverage.outcome) {
    case Outcome::compression:
      return or_driver(!own ? "run it there to find out"
                       : coverage.needs == first_cuda_with_zstd
                           ? "rebuild with nvcc's --compress-mode=speed"
                           : "rebuild without --concat");
    case Outcome::driver_too_old:
      if (!driver.empty() && complaint.driver_lacks_gpu) return driver + ".";
      return or_driver(
          format(own ? "build with a CUDA {} toolkit" : "get a build of it for CUDA {}",
                 {std::min(complaint.host.driver.cuda.major, coverage.needs.major - 1)}));
    case Outcome::ptx_too_new:
      return format(driver.empty() ? "{}" : "{} Or: {}.", {new_code_advice(complaint), driver});
    case Outcome::no_ptx_compiler:
      return "Install that library from the driver's packages. Or: " + new_code_advice(complaint);
    case Outcome::jit_disabled:
      return format("Unset {}. Or: {}",
                    {complaint.host.jit.disabled_by, new_code_advice(complaint)});
    case Outcome::jit_forced: return "Unset CUDA_FORCE_PTX_JIT.";
    case Outcome::unconfirmed:
      return own && complaint.host.arch.is_nvidia() ? new_code_advice(complaint) : try_it;
    default: return new_code_advice(complaint);
  }
}

}  // namespace

std::string rebuild_advice(const DeviceCode& code, const Gpus& gpus) {
  const bool nvidia = gpus.front().arch.is_nvidia();
  ArchList list;
  GfxList amd;
  for (const FatBinary& source : code.fat_binaries) {
    if (source.declared && nvidia && vendor_of(source.objects[0]) == Vendor::nvidia)
      merge(list, parse_cmake_list(source.declared->build));
    if (!follows_list(source)) continue;
    merge(list, list_of(source));
    for (const CodeObject& object : source.objects) {
      if (object.kind == CodeObject::Kind::amd) amd.push_back(object.gfx);
    }
  }
  for (const Gpu& gpu : gpus) {
    if (nvidia) merge(list, machine_code(gpu.arch.capability()));
    if (!nvidia) amd.push_back(gpu.arch.gfx());
  }
  const std::string value = nvidia ? cmake_text(list) : cmake_text(acceptable_list(amd));
  const std::string toolkit = nvidia ? toolkit_advice_for(list, gpus) : "";
  if (gpus.size() > 4)
    return "Add these GPUs to its architectures or to GPUPROBE_TARGETS, and rebuild." + toolkit;
  return format("Rebuild with -DCMAKE_{}_ARCHITECTURES={}{}, or add {} to GPUPROBE_TARGETS.{}",
                {nvidia ? "CUDA" : "HIP", format(contains(value, ";") ? "\"{}\"" : "{}", {value}),
                 nvidia ? "" : " (GPU_TARGETS for find_package(hip), --offload-arch for hipcc)",
                 gpus.size() == 1 ? "this GPU" : "these GPUs", toolkit});
}

std::string driver_advice(const Version& cuda, const Gpus& gpus, const Gpus& working) {
  const CudaRelease* release = find_release(cuda);
  const auto is_dropped = [&](const Gpu& gpu) {
    return release && gpu.arch.is_nvidia() && find_architecture(gpu.arch.capability()) &&
           gpu.machine == gpus.front().machine &&
           driver_has_dropped(std::to_string(release->driver_branch), gpu.arch.capability());
  };
  if (std::any_of(gpus.begin(), gpus.end(), is_dropped) ||
      std::any_of(working.begin(), working.end(), is_dropped))
    return {};
  return "Install " + driver_needed_for(cuda, gpus.front().driver);
}

std::string advice_for(const Complaint& complaint, const Gpus& working) {
  const Cause& cause = complaint.cause;
  if (cause.part && cause.part->advise) {
    if (std::string advice = cause.part->advise(complaint, working); !advice.empty()) return advice;
  }
  const bool own = complaint.code.maker == Maker::user;
  switch (cause.obstacle) {
    case Obstacle::coverage: return coverage_advice(complaint, working);
    case Obstacle::other_vendor:
      return format(
          own ? "Build it for {} too, or leave that GPU out." : "Install a build of it for {}.",
          {complaint.host.arch.is_nvidia() ? "CUDA" : "ROCm"});
    case Obstacle::other_processor:
      return format(own ? "Build it for {}." : "Install a build of it for {}.",
                    {complaint.host.processor});
    case Obstacle::library_dropped_gpu:
      return format(
          own ? "Build it with CUDA {} or older." : "Install a build of it for CUDA {} or older.",
          {find_architecture(complaint.host.arch.capability())->last_toolkit});
    case Obstacle::dropped_by_link: return own ? link_advice : new_code_advice(complaint);
    case Obstacle::awaits_link:
    case Obstacle::links_differ: return own ? link_advice : try_it;
    case Obstacle::only_lto:
    case Obstacle::inputs_elsewhere: return own ? "Link it, and check the result." : try_it;
    case Obstacle::unjudged_kernels:
      return "`gpuprobe kernels` lists such kernels as unknown. If you built with -G, check a "
             "build without.";
    case Obstacle::damage: return "Build, copy or download it again.";
    case Obstacle::driver_before_gpu:
      return format("Use {}.", {driver_needed_for(complaint.driver_needed)});
    case Obstacle::driver_dropped_gpu:
      return format("Use driver {} or older.",
                    {last_driver_branch_for(complaint.host.arch.capability()).value_or(0)});
    case Obstacle::gpu_unknown_to_driver:
      return "Look the GPU up in the driver's list of supported products.";
    default: return try_it;
  }
}

}  // namespace gpuprobe::binary
