// Our declarations of DXGI, DXCore, D3D12 and DirectML, so that a consumer needs none of their
// headers. The tests use them against Wine, and against stand-ins built on Microsoft's headers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "inventory/module.hpp"

namespace gpuprobe::inventory::directx {

struct Guid {
  std::uint32_t a;
  std::uint16_t b;
  std::uint16_t c;
  unsigned char d[8];
};

inline constexpr Guid dxgi_factory1{
    0x770aae78, 0xf26f, 0x4dba, {0xa8, 0x29, 0x25, 0x3c, 0x83, 0xd1, 0xb3, 0x87}};
inline constexpr Guid dxcore_factory{
    0x78ee5945, 0xc36e, 0x4b13, {0xa6, 0x69, 0x00, 0x5d, 0xd1, 0x1c, 0x0f, 0x06}};
inline constexpr Guid dxcore_list{
    0x526c7776, 0x40e9, 0x459b, {0xb7, 0x11, 0xf3, 0x2a, 0xd7, 0x6d, 0xfc, 0x28}};
inline constexpr Guid dxcore_adapter{
    0xf0db4c7f, 0xfe5a, 0x42a2, {0xbd, 0x62, 0xf2, 0xa6, 0xcf, 0x6f, 0xc8, 0x3e}};
inline constexpr Guid generic_ml{
    0xb71b0d41, 0x1088, 0x422f, {0xa2, 0x7c, 0x02, 0x50, 0xb7, 0xd3, 0xa9, 0x88}};
inline constexpr Guid core_compute{
    0x248e2800, 0xa793, 0x4724, {0xab, 0xaa, 0x23, 0xa6, 0xde, 0x1b, 0xe0, 0x90}};
inline constexpr Guid d3d12_device{
    0x189819f1, 0x1db6, 0x4b57, {0xbe, 0x54, 0x18, 0x21, 0x33, 0x9b, 0x85, 0xf7}};
inline constexpr Guid directml_device{
    0x6dbd6437, 0x96fd, 0x423f, {0xa9, 0x8c, 0xae, 0x5e, 0x7c, 0x2a, 0x57, 0x3f}};

/// Places in the interfaces' tables of virtual functions.
namespace slot {
enum : int {
  release = 2,
  enum_adapters1 = 12,
  get_desc1 = 10,
  create_adapter_list = 3,
  get_adapter = 3,
  get_adapter_count = 4,
  get_property = 6,
};
}

namespace property {
enum : std::uint32_t {
  luid = 0,
  description = 2,
  hardware_id = 3,
  dedicated_memory = 7,
  is_hardware = 11,
  is_integrated = 12
};
}

struct AdapterDescription {
  char16_t name[128];
  std::uint32_t vendor_id;
  std::uint32_t device_id;
  std::uint32_t subsystem_id;
  std::uint32_t revision;
  std::size_t dedicated_video_memory;
  std::size_t dedicated_system_memory;
  std::size_t shared_system_memory;
  unsigned char luid[8];
  std::uint32_t flags;
};

inline constexpr std::uint32_t software_flag = 2;
/// 11_0 for GPUs; 1_0_CORE and 1_0_GENERIC for NPUs.
inline constexpr int feature_levels[] = {0xb000, 0x1000, 0x100};

}  // namespace gpuprobe::inventory::directx
