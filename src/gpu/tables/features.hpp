// What device code may use, and where. Tests hold each row against ptxas and, for AMD, against
// clang.
#pragma once

#include "gpu/arch.hpp"

namespace gpuprobe::gpu {

struct GpuFeature {
  const char* name;
  Capability first;
  int last_major;     ///< 0 while each later generation has it.
  bool needs_suffix;  ///< Only `a` and `f` targets have it, so no PTX with it reaches a later
                      ///< generation.
  const char* amd;  ///< What the names of AMD's architectures that have its counterpart start with.
  /// PTX that assembles only with it. It may use the registers b, h, r, d, f and g, of the types
  /// b8, b16, b32, b64, f32 and f64.
  const char* instruction;
};

inline constexpr const char* amd_with_matrix_cores =
    "gfx908 gfx90a gfx94 gfx95 gfx9-4 gfx11 gfx12 gfx13";

inline constexpr GpuFeature gpu_features[] = {
    {"fp16", sm(53), 0, false, "gfx9 gfx1", "add.f16 h, h, h;"},
    {"fp64_atomics", sm(60), 0, false, "gfx90a gfx94 gfx95 gfx9-4",
     "atom.global.add.f64 g, [d], g;"},
    {"dp4a", sm(61), 0, false,
     "gfx906 gfx908 gfx90a gfx94 gfx95 gfx9-4 gfx1011 gfx1012 gfx103 gfx10-3 gfx11 gfx12 gfx13",
     "dp4a.u32.u32 r, r, r, r;"},
    {"tensor_cores", sm(70), 0, false, amd_with_matrix_cores,
     "wmma.mma.sync.aligned.row.row.m16n16k16.f16.f16 {r, r, r, r}, {r, r, r, r, r, r, r, r}, {r, "
     "r, r, r, r, r, r, r}, {r, r, r, r};"},
    {"bf16", sm(80), 0, false, amd_with_matrix_cores,
     "mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {f, f, f, f}, {r, r}, {r}, {f, f, f, f};"},
    {"tf32", sm(80), 0, false, "gfx940 gfx941 gfx942",
     "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {f, f, f, f}, {r, r}, {r}, {f, f, f, f};"},
    {"cp_async", sm(80), 0, false, "", "cp.async.ca.shared.global [r], [d], 16;"},
    {"fp8", sm(89), 0, false, "gfx94 gfx95 gfx117 gfx11-7 gfx12 gfx13",
     "cvt.rn.satfinite.e4m3x2.f32 h, f, f;"},
    {"clusters", sm(90), 0, false, "", "barrier.cluster.arrive;"},
    {"tma", sm(90), 0, false, "", "cp.async.bulk.global.shared::cta.bulk_group [d], [r], 16;"},
    {"fp4", sm(100), 0, true, "gfx95 gfx125 gfx12-5 gfx13", "cvt.rn.satfinite.e2m1x2.f32 b, f, f;"},
    {"wgmma", sm(90), 9, true, "", "wgmma.fence.sync.aligned;"},
    {"tcgen05", sm(100), 11, true, "", "tcgen05.fence::before_thread_sync;"},
    {"setmaxnreg", sm(90), 0, true, "", "setmaxnreg.dec.sync.aligned.u32 64;"},
};

/// The first toolkit that the table is tested with. An older ptxas may not know a recent
/// instruction.
inline constexpr Version oldest_tested_toolkit{12, 4};

const GpuFeature* find_gpu_feature(string_view name);
bool has_feature(const GpuArch& gpu, const GpuFeature& feature);
/// Whether code that is compiled for `entry` may use it.
bool entry_has_feature(const Arch& entry, const GpuFeature& feature);
/// "wgmma 90a", as in Compiler::assembled.
std::string feature_key(const GpuFeature& feature, const Arch& entry);
/// "9.0 or newer", "9.x" or "10.x or 11.x".
std::string capabilities_with(const GpuFeature& feature);

/// TU116 and TU117 are 7.5 without tensor cores. Either argument may be unknown.
bool lacks_tensor_cores(string_view name, const Number& pci_device_id);

}  // namespace gpuprobe::gpu
