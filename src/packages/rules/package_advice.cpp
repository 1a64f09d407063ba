#include "packages/rules/package_advice.hpp"

#include <algorithm>
#include "gpu/tables/architectures.hpp"

namespace gpuprobe::packages {
namespace {

// The newest of the package's other builds that suits all of `gpus` and their drivers.
Version other_build_for(const Package& package, const Gpus& gpus) {
  for (auto build = package.other_builds.rbegin(); build != package.other_builds.rend(); ++build) {
    ArchList list;
    for (const Capability capability : build->second) list.push_back(machine_code(capability));
    const auto suits = [&](const Gpu& gpu) {
      return cover(list, provenance_of(build->first), gpu).outcome == Coverage::Outcome::real;
    };
    if (build->first != package.cuda && std::all_of(gpus.begin(), gpus.end(), suits))
      return build->first;
  }
  return {};
}

// "the build of torch 2.16.0 for CUDA 12.6, ...", or nothing.
std::string other_build_text(const Package& package, const Gpus& failing, const Gpus& working) {
  Gpus all = nvidia_only(working);
  all.insert(all.end(), failing.begin(), failing.end());
  const Version for_all = other_build_for(package, all);
  const Version build = for_all ? for_all : other_build_for(package, failing);
  if (!build) return {};
  return format(
      "the build of {} for CUDA {}, whose version ends in +cu{}{}{}",
      {package_label(package), build, build.major, build.minor,
       for_all ? "" : ", in an environment of its own, since it lacks some of the other GPUs"});
}

std::string advice_for_missing_code(const std::string& name, const Version& toolkit,
                                    const Gpus& gpus) {
  if (!gpus[0].arch.is_nvidia())
    return format("Install a build of {} for ROCm that has code for {}.", {name, gpu_labels(gpus)});
  const Architecture* known = find_architecture(gpus[0].arch.capability());
  if (known && known->last_toolkit && known->last_toolkit.major < toolkit.major)
    return format("Install a build of {} for CUDA {}, which may mean an older release.",
                  {name, known->last_toolkit.major});
  if (known && toolkit.minor >= 0 && toolkit < known->first_toolkit)
    return format("Install a release of {} that is built with CUDA {} or newer.",
                  {name, known->first_toolkit});
  return format("Install a release of {} that has code for {}, or build it from source.",
                {name, gpus.size() == 1 ? "this GPU" : "these GPUs"});
}

}  // namespace

std::string package_advice(const Package& package, const Version& toolkit,
                           const Complaint& complaint, const Gpus& working) {
  const Cause& cause = complaint.cause;
  if (cause.obstacle == Obstacle::damage && !package.in_archive)
    return format("Run: {}", {reinstall_command(package)});
  if (package.built_here || cause.obstacle != Obstacle::coverage) return {};
  const std::string other = other_build_text(package, complaint.gpus, working);
  if (cause.coverage.outcome == Coverage::Outcome::no_image)
    return other.empty() ? advice_for_missing_code(package.name, toolkit, complaint.gpus)
                         : format("Install {}.", {other});
  if (!cause.coverage.needs) return {};

  // A driver runs the machine code of its whole major version, but compiles no newer PTX.
  const Version& present = complaint.host.driver.cuda;
  const Version newest = cause.coverage.outcome == Coverage::Outcome::driver_too_old
                             ? Version{std::min(present.major, cause.coverage.needs.major - 1)}
                             : present;
  const std::string build =
      other.empty() ? format("a build of {} for CUDA {} or older", {package.name, newest}) : other;
  const std::string driver = driver_advice(complaint.driver_needed, complaint.gpus, working);
  if (!driver.empty() && complaint.driver_lacks_gpu) return driver + ".";
  return driver.empty() ? format("Install {}.", {build}) : format("{}, or {}.", {driver, build});
}

}  // namespace gpuprobe::packages
