#pragma once

#include "gpu/gpu_arch.hpp"

namespace gpuprobe::gpu {

using Devices = std::vector<Device>;

inline constexpr int max_devices = 4096;
inline constexpr int profile_schema = 1;

/// A member of Device under its key in a profile. Exactly one pointer is set. The table drives
/// joining, the pipe from a driver's process, JSON and the C API; `compute_capability` and `apis`
/// are the two members that it leaves out.
struct DeviceField {
  string_view key;
  std::string Device::*text = nullptr;
  Number Device::*number = nullptr;
  bool Device::*flag = nullptr;
};

inline constexpr DeviceField device_fields[] = {
    {"vendor", &Device::vendor},
    {"name", &Device::name},
    {"arch", &Device::arch},
    {"effective_arch", &Device::effective_arch},
    {"toolkit_support", &Device::toolkit_support},
    {"uuid", &Device::uuid},
    {"parent_uuid", &Device::parent_uuid},
    {"luid", &Device::luid},
    {"pci_bus_id", &Device::pci_bus_id},
    {"pci_vendor_id", nullptr, &Device::pci_vendor_id},
    {"pci_device_id", nullptr, &Device::pci_device_id},
    {"kernel_driver", &Device::kernel_driver},
    {"cuda_index", nullptr, &Device::cuda_index},
    {"nvml_index", nullptr, &Device::nvml_index},
    {"hip_index", nullptr, &Device::hip_index},
    {"directml_index", nullptr, &Device::directml_index},
    {"memory_total", nullptr, &Device::memory_total},
    {"memory_free", nullptr, &Device::memory_free},
    {"memory_used", nullptr, &Device::memory_used},
    {"utilization", nullptr, &Device::utilization},
    {"temperature", nullptr, &Device::temperature},
    {"multiprocessors", nullptr, &Device::multiprocessors},
    {"warp_size", nullptr, &Device::warp_size},
    {"max_threads_per_block", nullptr, &Device::max_threads_per_block},
    {"registers_per_block", nullptr, &Device::registers_per_block},
    {"shared_memory_per_block", nullptr, &Device::shared_memory_per_block},
    {"shared_memory_per_block_optin", nullptr, &Device::shared_memory_per_block_optin},
    {"l2_cache_size", nullptr, &Device::l2_cache_size},
    {"usable", nullptr, nullptr, &Device::usable},
    {"hidden", nullptr, nullptr, &Device::hidden},
    {"exclusive", nullptr, nullptr, &Device::exclusive},
    {"integrated", nullptr, nullptr, &Device::integrated},
    {"software", nullptr, nullptr, &Device::software},
};

/// Sets `compute_capability` and `arch`, unless the numbers cannot be a compute capability.
void set_capability(Device& device, Capability capability);
bool is_nvidia(const Device& device);
/// The GPUs that this process can compute on: those of one vendor, or all.
int count_usable(const Devices& devices, string_view vendor = {});
/// Whether CUDA is what a question about "the GPU" means: there is an NVIDIA card, working or not,
/// or its driver gave no answer. A processor's graphics must not stand in for it.
bool is_cuda_machine(const Machine& machine);
/// Whether a source hung or crashed and no other found a GPU to use, so that "no GPU" would be a
/// guess.
bool driver_gave_no_answer(const Machine& machine);
/// Whether this process can run CUDA's or HIP's kernels on it, and its architecture is known.
bool runs_kernels(const Device& device);

/// Whether DirectML works on it, and it is no software adapter.
bool runs_directml(const Device& device);
/// "NVIDIA H100 (9.0)", for messages.
std::string device_label(const Device& device);

/// Any spelling of a PCI address as sysfs writes it; empty when it is none.
std::string normal_bus_id(string_view text);
std::string bus_id_text(std::uint64_t domain, std::uint64_t bus, std::uint64_t device,
                        std::uint64_t function);
/// "8932f937-...", lower case, from the 16 bytes of a UUID.
std::string uuid_text(const unsigned char* bytes);

/// From the 8 bytes of a LUID; empty when they are zero.
std::string luid_text(const unsigned char* bytes);

/// Whether they share a UUID, LUID or PCI address.
bool same_device(const Device& a, const Device& b);
/// Adds what another source reported. A device that is listed already has its unknowns filled in.
void join_devices(Devices& devices, const Devices& reported);
/// Fills the unknowns of `device` from `other`.
void absorb(Device& device, const Device& other);

}  // namespace gpuprobe::gpu
