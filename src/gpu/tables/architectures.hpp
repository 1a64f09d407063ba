// NVIDIA's architectures and what they can do. The compiler, not this table, decides what can be
// built: a GPU that is missing here still gets the right code, only with less advice.
// Sources: the CUDA programming guide's appendix on compute capabilities, and the toolkits.
#pragma once

#include "gpu/gpu_arch.hpp"

namespace gpuprobe::gpu {

struct Architecture {
  Capability capability;
  const char* generation;
  Version first_toolkit;
  Version last_toolkit;   ///< Unknown while it is still supported.
  int shared_memory_kib;  ///< The most that one block can opt in to.
  bool tegra = false;     ///< Real code is promised to run on this very chip only.
};

inline constexpr Architecture architectures[] = {
    {sm(20), "Fermi", {3, 0}, {8, 0}, 48},
    {sm(21), "Fermi", {3, 2}, {8, 0}, 48},
    {sm(30), "Kepler", {4, 2}, {10, 2}, 48},
    {sm(32), "Kepler", {6, 0}, {10, 2}, 48, true},
    {sm(35), "Kepler", {5, 0}, {11, 8}, 48},
    {sm(37), "Kepler", {6, 5}, {11, 8}, 48},
    {sm(50), "Maxwell", {6, 0}, {12, 9}, 48},
    {sm(52), "Maxwell", {7, 0}, {12, 9}, 48},
    {sm(53), "Maxwell", {7, 5}, {12, 9}, 48, true},
    {sm(60), "Pascal", {8, 0}, {12, 9}, 48},
    {sm(61), "Pascal", {8, 0}, {12, 9}, 48},
    {sm(62), "Pascal", {8, 0}, {12, 9}, 48, true},
    {sm(70), "Volta", {9, 0}, {12, 9}, 96},
    {sm(72), "Volta", {9, 2}, {12, 9}, 96, true},
    {sm(75), "Turing", {10, 0}, {}, 64},
    {sm(80), "Ampere", {11, 0}, {}, 163},
    {sm(86), "Ampere", {11, 1}, {}, 99},
    {sm(87), "Ampere", {11, 4}, {}, 163, true},
    {sm(88), "", {13, 0}, {}, 99},
    {sm(89), "Ada", {11, 8}, {}, 99},
    {sm(90), "Hopper", {11, 8}, {}, 227},
    {sm(100), "Blackwell", {12, 8}, {}, 227},
    {sm(101), "Blackwell", {12, 8}, {12, 9}, 227, true},
    {sm(103), "Blackwell", {12, 9}, {}, 227},
    {sm(107), "Rubin", {13, 4}, {}, 227},
    {sm(110), "Blackwell", {13, 0}, {}, 227, true},
    {sm(120), "Blackwell", {12, 8}, {}, 99},
    {sm(121), "Blackwell", {12, 9}, {}, 99},
};

/// Whether 8.8 follows the discrete GPUs' rule for real code or Tegra's is unconfirmed.
inline constexpr Capability unconfirmed_capability = sm(88);
inline constexpr Capability first_with_arch_suffix = sm(90);
inline constexpr Capability first_with_family_suffix = sm(100);
inline constexpr Capability first_with_open_module = sm(75);
inline constexpr Capability first_needing_open_module = sm(100);

const Architecture* find_architecture(Capability capability);
bool toolkit_supports(const Version& toolkit, const Architecture& architecture);
/// The CUDA version of the first driver that supports a card of this architecture.
Version first_driver_cuda(const Architecture& architecture);
bool is_tegra(Capability capability);
/// Whether it follows the rules of NVIDIA's cards, as no Jetson does.
bool is_discrete(Capability capability);
/// Thor is 101 to toolkits 12.8 and 12.9, and 110 from 13.0. Gives its other number.
std::optional<Capability> renumbered(Capability capability);
/// The most shared memory that a block can opt in to, in bytes; a safe figure for an unknown GPU.
std::int64_t shared_memory_optin(const GpuArch& gpu);
/// What a block gets without opting in.
std::int64_t shared_memory_per_block(const GpuArch& gpu);

}  // namespace gpuprobe::gpu
