// What identifies a GPU when no driver answers: PCI ids and Tegra chips.
#pragma once

#include <cstdint>

#include "gpu/module.hpp"

namespace gpuprobe::gpu {

struct PciVendor {  // NOLINT(clang-analyzer-optin.performance.Padding): ordered for reading.
  int id;
  const char* key;
  const char* name;
  bool display_only = false;  ///< Its PCI devices are consoles of servers or virtual machines.
};

inline constexpr int nvidia_vendor_id = 0x10de;
inline constexpr int amd_vendor_id = 0x1002;

inline constexpr PciVendor pci_vendors[] = {
    {nvidia_vendor_id, "nvidia", "NVIDIA"},
    {amd_vendor_id, "amd", "AMD"},
    {0x8086, "intel", "Intel"},
    {0x17cb, "qualcomm", "Qualcomm"},
    {0x5143, "qualcomm", "Qualcomm"},      // In Vulkan and OpenCL.
    {0x4d4f4351, "qualcomm", "Qualcomm"},  // "QCOM", in DXGI.
    {0x13b5, "arm", "Arm"},
    {0x106b, "apple", "Apple"},
    {0x1010, "imagination", "Imagination"},
    {0x14e4, "broadcom", "Broadcom"},
    {0x1414, "microsoft", "Microsoft", true},
    {0x10005, "mesa", "Mesa"},  // Its software renderer, in Vulkan.
    {0x1a03, "aspeed", "ASPEED", true},
    {0x102b, "matrox", "Matrox", true},
    {0x15ad, "vmware", "VMware", true},
    {0x1af4, "virtio", "Virtio", true},
    {0x1234, "qemu", "QEMU", true},
    {0x1b36, "redhat", "Red Hat", true},
    {0x1013, "cirrus", "Cirrus Logic", true},
    {0x1d0f, "amazon", "Amazon", true},
    {0x1ae0, "google", "Google", true},
    {0x80ee, "virtualbox", "VirtualBox", true},
    {0x1ab8, "parallels", "Parallels", true},
    {0x19e5, "huawei", "Huawei", true},
    {0x18ca, "xgi", "XGI", true},
    {0x10006, "pocl", "PoCL"},
};

/// NVIDIA's device ids by chip, from pci.ids (https://pci-ids.ucw.cz) and envytools. From Ampere on
/// the edges of each block are inferred. Ids are not ordered by generation: never extrapolate.
struct PciRange {
  int first;
  int last;
  const char* chip;
  int capability;
};

inline constexpr PciRange nvidia_pci_ranges[] = {
    {0x0fc0, 0x0fff, "GK107", 30},  {0x1000, 0x102c, "GK110", 35},  {0x102d, 0x102d, "GK210", 37},
    {0x102e, 0x103f, "GK110", 35},  {0x1180, 0x11bf, "GK104", 30},  {0x11c0, 0x11ff, "GK106", 30},
    {0x1280, 0x12bf, "GK208", 35},  {0x1340, 0x137f, "GM108", 50},  {0x1380, 0x13ac, "GM107", 50},
    {0x13b0, 0x13bd, "GM107", 50},  {0x13c0, 0x13ff, "GM204", 52},  {0x1400, 0x143f, "GM206", 52},
    {0x15f0, 0x15ff, "GP100", 60},  {0x1613, 0x161a, "GM204", 52},  {0x1667, 0x1667, "GM204", 52},
    {0x174d, 0x174e, "GM108", 50},  {0x1789, 0x1789, "GM107", 50},  {0x179c, 0x179c, "GM107", 50},
    {0x17c0, 0x17ff, "GM200", 52},  {0x1b00, 0x1b7f, "GP102", 61},  {0x1b80, 0x1bff, "GP104", 61},
    {0x1c00, 0x1c7f, "GP106", 61},  {0x1c80, 0x1cff, "GP107", 61},  {0x1d00, 0x1d7f, "GP108", 61},
    {0x1d80, 0x1dff, "GV100", 70},  {0x1e00, 0x1e7f, "TU102", 75},  {0x1e80, 0x1eff, "TU104", 75},
    {0x1f00, 0x1f7f, "TU106", 75},  {0x1f80, 0x1fff, "TU117", 75},  {0x2080, 0x20ff, "GA100", 80},
    {0x2180, 0x21ff, "TU116", 75},  {0x2200, 0x227f, "GA102", 86},  {0x2300, 0x237f, "GH100", 90},
    {0x2400, 0x247f, "GA103", 86},  {0x2480, 0x24ff, "GA104", 86},  {0x2500, 0x257f, "GA106", 86},
    {0x2580, 0x25ff, "GA107", 86},  {0x2680, 0x26ff, "AD102", 89},  {0x2700, 0x277f, "AD103", 89},
    {0x2780, 0x27ff, "AD104", 89},  {0x2800, 0x287f, "AD106", 89},  {0x2880, 0x28ff, "AD107", 89},
    {0x2900, 0x297f, "GB100", 100}, {0x2b00, 0x2b00, "GB10B", 110}, {0x2b80, 0x2bff, "GB202", 120},
    {0x2c00, 0x2c7f, "GB203", 120}, {0x2d00, 0x2d7f, "GB206", 120}, {0x2d80, 0x2dff, "GB207", 120},
    {0x2e00, 0x2e3f, "GB20B", 121}, {0x2f00, 0x2f7f, "GB205", 120}, {0x3180, 0x31ff, "GB110", 103},
};

/// Null outside the known ranges.
inline const PciRange* nvidia_chip(std::int64_t device_id) {
  for (const PciRange& range : nvidia_pci_ranges) {
    if (device_id >= range.first && device_id <= range.last) return &range;
  }
  return nullptr;
}

struct TegraChip {
  const char* compatible;  ///< In /proc/device-tree/compatible.
  int soc_id;              ///< In /sys/devices/soc0/soc_id.
  int only_release;        ///< The L4T release that runs on this chip alone, or 0.
  const char* name;
  int capability;
};

inline constexpr TegraChip tegra_chips[] = {
    {"nvidia,tegra124", 0x40, 21, "Jetson TK1", 32},
    {"nvidia,tegra210", 0x21, 0, "Jetson TX1 or Nano", 53},
    {"nvidia,tegra186", 0x18, 0, "Jetson TX2", 62},
    {"nvidia,tegra194", 0x19, 0, "Jetson Xavier", 72},
    {"nvidia,tegra234", 0x23, 36, "Jetson Orin", 87},
    {"nvidia,tegra264", 0x26, 38, "Jetson Thor", 110},
};

}  // namespace gpuprobe::gpu
