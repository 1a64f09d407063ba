#include "gpu/device.hpp"
#include "gpu/rules/requirements.hpp"
#include "gpu/tables/library_kinds.hpp"
#include "machine/cpu_features.hpp"
#include "runtime/module.hpp"
#include "startup/boundary.hpp"
#include "toolchain/environment.hpp"
#include "toolchain/hip_compiler.hpp"
#include "toolchain/software.hpp"

namespace gpuprobe {
namespace runtime {
namespace {

Feature library_feature(const char* name, const Version& built, const Version& installed,
                        const std::string& path) {
  return {name, "library", static_cast<bool>(built), built, !path.empty(), installed, path};
}

void add_library_features(std::vector<Feature>& list, const Build& build, const Machine& machine) {
  // Without a toolkit, a working driver still runs CUDA programs.
  const bool driver_only =
      machine.toolkit.compiler.empty() && count_usable(machine.devices, "nvidia") > 0;
  list.push_back(
      driver_only
          ? library_feature("cuda", build.cuda, machine.driver.cuda, machine.driver.library)
          : library_feature("cuda", build.cuda, machine.toolkit.version, machine.toolkit.compiler));
  for (const LibraryKind& kind : library_kinds) {
    const Library& library = machine.libraries.*kind.member;
    list.push_back(
        library_feature(kind.key, build.*kind.built_with, library.version, library.path));
  }
  for (Feature feature : find_software(machine.toolkit)) {
    feature.in_build |= includes(build.features, feature.name);
    if (feature.name == "hip") {
      feature.in_build |= !build.hip_architectures.empty();
      if (feature.path.empty())
        feature.path = find_hip_compiler(hip_request_from_environment()).path;
      feature.on_machine = !feature.path.empty();
    }
    list.push_back(feature);
  }
}

void add_gpu_features(std::vector<Feature>& list, const Build& build, const Machine& machine) {
  const ArchList built = parse_cmake_list(build.architectures);
  const GfxList hip = parse_gfx_list(build.hip_architectures);
  // Beside an NVIDIA card, a processor's graphics do not count.
  const bool only_nvidia = is_cuda_machine(machine) && hip.empty();
  Gpus gpus;
  for (const Device& device : machine.devices) {
    if (runs_kernels(device) && (is_nvidia(device) || !only_nvidia))
      gpus.push_back(make_gpu(device, machine.driver, this_machine));
  }
  for (const GpuFeature& feature : gpu_features) {
    bool in_build = !built.empty() || !hip.empty();
    for (const Arch& entry : built) in_build &= entry_has_feature(entry, feature);
    for (const Gfx& gfx : hip) in_build &= has_feature(gfx, feature);
    bool on_machine = !gpus.empty();
    for (const Gpu& gpu : gpus) on_machine &= gpu_has(gpu, feature);
    list.push_back({feature.name, "gpu", in_build, {}, on_machine, {}, {}});
  }
}

bool is_present(const Features& features, string_view name, bool Feature::*where) {
  for (const Feature& feature : features.list) {
    if (feature.name == lower(name)) return feature.*where;
  }
  return false;
}

}  // namespace
}  // namespace runtime

bool Features::in_build(std::string_view name) const {
  return runtime::is_present(*this, name, &Feature::in_build);
}

bool Features::on_machine(std::string_view name) const {
  return runtime::is_present(*this, name, &Feature::on_machine);
}

Features features(const Build& build, const Options& options) {
  using namespace runtime;
  return make_result<Features>([&](Features& result) {
    isolation_of(options);  // Refuses bad options, which probe() would only report.
    const Machine machine = probe(options);
    add_library_features(result.list, build, machine);
    for (const CpuFeature& feature : cpu_features) {
      result.list.push_back({feature.name,
                             "cpu",
                             includes(build.features, feature.name),
                             {},
                             includes(machine.cpu.features, feature.name),
                             {},
                             {}});
    }
    add_gpu_features(result.list, build, machine);
    add_all(result.findings, machine.findings, Severity::warning);
    result.ok = !driver_gave_no_answer(machine);
  });
}

}  // namespace gpuprobe
