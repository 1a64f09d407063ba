#include "gpu/tables/architectures.hpp"

namespace gpuprobe::gpu {

const Architecture* find_architecture(Capability capability) {
  for (const Architecture& architecture : architectures) {
    if (architecture.capability == capability) return &architecture;
  }
  return nullptr;
}

bool toolkit_supports(const Version& toolkit, const Architecture& architecture) {
  return toolkit >= architecture.first_toolkit &&
         (!architecture.last_toolkit || toolkit <= architecture.last_toolkit);
}

Version first_driver_cuda(const Architecture& architecture) {
  // Toolkit 12.9 compiles for the B300 and the GB10, but no driver before 580 lists them.
  const bool came_later = architecture.capability == sm(103) || architecture.capability == sm(121);
  return came_later ? Version{13, 0} : architecture.first_toolkit;
}

bool is_tegra(Capability capability) {
  const Architecture* architecture = find_architecture(capability);
  return architecture && architecture->tegra;
}

bool is_discrete(Capability capability) {
  return !is_tegra(capability) && capability != unconfirmed_capability;
}

std::optional<Capability> renumbered(Capability capability) {
  if (capability == sm(101)) return sm(110);
  if (capability == sm(110)) return sm(101);
  return {};
}

std::int64_t shared_memory_optin(const GpuArch& gpu) {
  const Architecture* architecture =
      gpu.is_nvidia() ? find_architecture(gpu.capability()) : nullptr;
  return architecture ? std::int64_t{1024} * architecture->shared_memory_kib
                      : shared_memory_per_block(gpu);
}

std::int64_t shared_memory_per_block(const GpuArch& gpu) {
  return std::int64_t{1024} * (gpu.is_nvidia() ? 48 : gpu.gfx().processor() == "gfx950" ? 160 : 64);
}

}  // namespace gpuprobe::gpu
