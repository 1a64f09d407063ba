// AMD's GPUs. Sources: LLVM's AMDGPU usage guide and ROCm's table of GPU specifications.
#pragma once

#include "gpu/module.hpp"

namespace gpuprobe::gpu {

struct AmdGpus {
  const char* gfx;
  const char* generation;
  const char* generic;  ///< The generic target whose code it also runs.
  bool portable;        ///< ROCm supports it, so `portable` builds for it.
  const char* names;    ///< Separated by '|', without the leading "AMD".
};

inline constexpr AmdGpus amd_gpus[] = {
    {"gfx900", "", "gfx9-generic", true, "Instinct MI25|Radeon RX Vega 56|Radeon RX Vega 64"},
    {"gfx902", "", "gfx9-generic", false, ""},
    {"gfx904", "", "gfx9-generic", false, ""},
    {"gfx906", "", "gfx9-generic", true, "Instinct MI50|Instinct MI60|Radeon VII|Radeon PRO VII"},
    {"gfx908", "CDNA1", "", true, "Instinct MI100"},
    {"gfx909", "", "gfx9-generic", false, ""},
    {"gfx90a", "CDNA2", "", true, "Instinct MI210|Instinct MI250|Instinct MI250X"},
    {"gfx90c", "", "gfx9-generic", false, ""},
    {"gfx942", "CDNA3", "gfx9-4-generic", true,
     "Instinct MI300A|Instinct MI300X|Instinct MI308X|Instinct MI325X"},
    {"gfx950", "CDNA4", "gfx9-4-generic", true, "Instinct MI350X|Instinct MI355X"},
    {"gfx1010", "RDNA1", "gfx10-1-generic", false,
     "Radeon RX 5600 XT|Radeon RX 5700|Radeon RX 5700 XT"},
    {"gfx1011", "", "gfx10-1-generic", false, "Radeon PRO V520"},
    {"gfx1012", "RDNA1", "gfx10-1-generic", false, "Radeon RX 5500 XT|Radeon PRO W5500"},
    {"gfx1013", "", "gfx10-1-generic", false, ""},
    {"gfx1030", "RDNA2", "gfx10-3-generic", true,
     "Radeon RX 6800|Radeon RX 6800 XT|Radeon RX 6900 XT|Radeon RX 6950 XT|Radeon PRO W6800|Radeon "
     "PRO V620"},
    {"gfx1031", "RDNA2", "gfx10-3-generic", false,
     "Radeon RX 6700|Radeon RX 6700 XT|Radeon RX 6750 XT"},
    {"gfx1032", "RDNA2", "gfx10-3-generic", false,
     "Radeon RX 6600|Radeon RX 6600 XT|Radeon RX 6650 XT|Radeon PRO W6600"},
    {"gfx1033", "", "gfx10-3-generic", false, ""},
    {"gfx1034", "RDNA2", "gfx10-3-generic", false, "Radeon RX 6400|Radeon RX 6500 XT"},
    {"gfx1035", "", "gfx10-3-generic", false, "Radeon 660M|Radeon 680M"},
    {"gfx1036", "", "gfx10-3-generic", false, ""},
    {"gfx1100", "RDNA3", "gfx11-generic", true,
     "Radeon RX 7900 XTX|Radeon RX 7900 XT|Radeon RX 7900 GRE|Radeon PRO W7800|Radeon PRO W7900"},
    {"gfx1101", "RDNA3", "gfx11-generic", true,
     "Radeon RX 7700 XT|Radeon RX 7800 XT|Radeon PRO W7700|Radeon PRO V710"},
    {"gfx1102", "RDNA3", "gfx11-generic", true,
     "Radeon RX 7600|Radeon RX 7600 XT|Radeon PRO W7600"},
    {"gfx1103", "", "gfx11-generic", false, "Radeon 760M|Radeon 780M"},
    {"gfx1150", "", "gfx11-generic", false, "Radeon 880M|Radeon 890M"},
    {"gfx1151", "", "gfx11-generic", false, "Radeon 8050S|Radeon 8060S"},
    {"gfx1152", "", "gfx11-generic", false, ""},
    {"gfx1153", "", "gfx11-generic", false, ""},
    {"gfx1154", "", "gfx11-generic", false, ""},
    {"gfx1170", "", "gfx11-7-generic", false, ""},
    {"gfx1171", "", "gfx11-7-generic", false, ""},
    {"gfx1172", "", "gfx11-7-generic", false, ""},
    {"gfx1200", "RDNA4", "gfx12-generic", true, "Radeon RX 9060|Radeon RX 9060 XT"},
    {"gfx1201", "RDNA4", "gfx12-generic", true,
     "Radeon RX 9070|Radeon RX 9070 XT|Radeon RX 9070 GRE|Radeon AI PRO R9700"},
    {"gfx1250", "", "gfx12-5-generic", false, ""},
    {"gfx1251", "", "gfx12-5-generic", false, ""},
    {"gfx1310", "", "gfx13-generic", false, ""},
};

/// Of those, the ones that have each mode.
inline constexpr const char* with_xnack =
    "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx950 gfx1010 gfx1011 gfx1012 "
    "gfx1013";
inline constexpr const char* with_sramecc = "gfx906 gfx908 gfx90a gfx942 gfx950 gfx1250 gfx1251";

}  // namespace gpuprobe::gpu
