#include "binary/rules/reach.hpp"

#include <algorithm>
#include "binary/rules/code_fit.hpp"
#include "binary/rules/taken_code.hpp"
#include "gpu/tables/amd.hpp"
#include "gpu/tables/architectures.hpp"

namespace gpuprobe::binary {
namespace {

bool reaches(const DeviceCode& code, const GpuArch& arch, bool partly) {
  const Verdict verdict = fit_code(code, Host(arch)).verdict;
  return partly ? verdict == Verdict::partial : surely_runs(verdict);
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
    if (!known.tegra && reaches(code, known.capability, false)) served.push_back(known.capability);
  }
  return served;
}

}  // namespace gpuprobe::binary
