#include "binary/rules/reach.hpp"

#include <algorithm>
#include "binary/rules/code_fit.hpp"
#include "binary/rules/taken_code.hpp"
#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"
#include "gpu/tables/nvidia_libraries.hpp"

namespace gpuprobe::binary {
namespace {

bool reaches(const DeviceCode& code, const GpuArch& arch, bool partly) {
  const CodeFit fit = fit_code(code, Host(arch));
  return partly ? fit.verdict == Verdict::partial : surely_runs(fit.verdict) && fit.served > 0;
}

void add_generation(Strings& names, const DeviceCode& code, const char* generation, bool tegra,
                    bool partly) {
  Strings members;
  bool whole = true;
  for (const Architecture& known : architectures) {
    if (tegra ? !known.tegra : known.tegra || string_view(known.generation) != generation) continue;
    if (reaches(code, known.capability, partly)) {
      members.push_back(known.capability.version().str());
    } else {
      whole = false;
    }
  }
  if (!members.empty())
    append_once(names, format(whole ? "{}" : "{} ({})", {generation, join(members, ", ")}));
}

}  // namespace

Version oldest_driver_for(const DeviceCode& code) {
  const bool has_registered = has_registered_code(code.fat_binaries, Vendor::nvidia);
  Version cuda = code.linked_toolkit;
  for (const FatBinary& fat_binary : code.fat_binaries) {
    if (has_registered && !is_registered(fat_binary)) continue;
    if (const Version toolkit = toolkit_of(fat_binary))
      cuda = std::max(cuda, Version{toolkit.major, 0});
    cuda = std::max(cuda, first_cuda_reading(fat_binary.objects[0].packing));
  }
  return cuda;
}

std::string library_without_gpu(const DeviceCode& code, const Gpu& gpu) {
  const Architecture* known =
      gpu.arch.is_nvidia() ? find_architecture(gpu.arch.capability()) : nullptr;
  if (!known || !known->last_toolkit || !is_discrete(known->capability)) return {};
  for (const std::string& name : code.linkage.needed) {
    const bool has_kernels = !is_one_of(library_stem(name), {"cudart", "nvjitlink"});
    if (has_kernels && cuda_major_of_library(name) > known->last_toolkit) return name;
  }
  return {};
}

Strings served_generations(const DeviceCode& code, bool partly) {
  Strings names;
  for (const Architecture& known : architectures) {
    if (known.generation[0]) add_generation(names, code, known.generation, false, partly);
  }
  add_generation(names, code, "Jetson", true, partly);
  for (const AmdGpus& known : amd_gpus) {
    if (reaches(code, Gfx{known.gfx}, partly))
      names.push_back(
          format(known.generation[0] ? "{} ({})" : "{}", {known.gfx, known.generation}));
  }
  return names;
}

std::vector<Capability> served_cards(const DeviceCode& code) {
  std::vector<Capability> served;
  for (const Architecture& known : architectures) {
    if (!known.tegra && surely_runs(fit_code(code, Host(known.capability)).verdict))
      served.push_back(known.capability);
  }
  return served;
}

}  // namespace gpuprobe::binary
