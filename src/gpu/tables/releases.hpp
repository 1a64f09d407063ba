// Toolkit, driver and cuDNN releases. Sources: the CUDA release notes, NVIDIA's CUDA compatibility
// guide and the cuDNN support matrices.
#pragma once

#include "gpu/gpu_arch.hpp"

namespace gpuprobe::gpu {

struct CudaRelease {
  Version cuda;
  int driver_branch;  ///< The first driver branch that reports this version.
  Version ptx;        ///< The newest PTX ISA that the toolkit writes and the driver reads.
  bool has_toolkit = true;
};

inline constexpr CudaRelease cuda_releases[] = {
    {{10, 2}, 440, {6, 5}}, {{11, 0}, 450, {7, 0}}, {{11, 1}, 455, {7, 1}},
    {{11, 2}, 460, {7, 2}}, {{11, 3}, 465, {7, 3}}, {{11, 4}, 470, {7, 4}},
    {{11, 5}, 495, {7, 5}}, {{11, 6}, 510, {7, 6}}, {{11, 7}, 515, {7, 7}},
    {{11, 8}, 520, {7, 8}}, {{12, 0}, 525, {8, 0}}, {{12, 1}, 530, {8, 1}},
    {{12, 2}, 535, {8, 2}}, {{12, 3}, 545, {8, 3}}, {{12, 4}, 550, {8, 4}},
    {{12, 5}, 555, {8, 5}}, {{12, 6}, 560, {8, 5}}, {{12, 7}, 565, {8, 6}, false},
    {{12, 8}, 570, {8, 7}}, {{12, 9}, 575, {8, 8}}, {{13, 0}, 580, {9, 0}},
    {{13, 1}, 590, {9, 1}}, {{13, 2}, 595, {9, 2}}, {{13, 3}, 610, {9, 3}},
    {{13, 4}, 615, {9, 4}}, {{13, 5}, 620, {9, 5}},
};

/// The first driver that runs the machine code of a major version. Its branch began earlier.
struct FirstDriver {
  Version toolkit;  ///< It holds from this release on. 11.0 itself came with an earlier driver.
  const char* version;
};

inline constexpr FirstDriver first_drivers[] = {
    {{11, 1}, "450.80.02"}, {{12, 0}, "525.60.13"}, {{13, 0}, "580.65.06"}};

/// Drivers read zstd-compressed device code from here on. Known second-hand only.
inline constexpr Version first_cuda_with_zstd{12, 4};
/// nvcc has --concat from here on. Whether older drivers read its output is not documented.
inline constexpr Version first_cuda_with_concat{13, 4};
/// From here on, PyTorch runs sm_80 and sm_86 code on Orin. NVIDIA has not confirmed it.
inline constexpr Version first_cuda_sharing_orin{13, 2};

/// Null for a version that is not in the table.
const CudaRelease* find_release(const Version& cuda);
/// 13000 as 13.0: how the driver and the toolkit's headers write a version.
Version cuda_version_from_number(std::int64_t number);
/// What a driver of this version reports; unknown for one older than the table.
Version cuda_of_driver(string_view driver_version);
/// Whether `driver` cannot run what `toolkit` builds. Within a major version, a newer toolkit's
/// machine code runs on an older driver. An unknown driver is not too old.
bool driver_is_too_old(const Driver& driver, const Version& toolkit);

/// "driver 580 or newer", or "a driver for CUDA 14.0" beyond the table. It has the full version
/// where the `present` driver is of that very branch.
std::string driver_needed_for(const Version& cuda, const Driver& present = {});
/// "driver 535.54.03 (CUDA 12.2)", from whatever is known.
std::string driver_label(const Driver& driver);
/// The last driver branch that supports this GPU. Empty while the newest does.
Number last_driver_branch_for(Capability capability);
bool driver_has_dropped(string_view driver_version, Capability capability);
/// The first CUDA release that reads this PTX ISA.
Version cuda_for_ptx(const Version& isa);
/// The PTX ISA that this toolkit writes.
Version ptx_of(const Version& toolkit);

/// The first CUDA release that reads that.
Version cuda_for_ptx_of(const Version& toolkit);

/// 8907 as 8.9.7 and 90100 as 9.1.0: how cuDNN, NCCL and TensorRT report their versions.
Version library_version_from_number(std::int64_t number);
/// The first cuDNN that supports the generation of this GPU; unknown for those before Ampere.
Version first_cudnn_for(Capability capability);
/// The last cuDNN that runs on this GPU; unknown while the newest does.
Version last_cudnn_for(Capability capability);

}  // namespace gpuprobe::gpu
