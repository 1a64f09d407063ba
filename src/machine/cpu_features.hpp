#pragma once

#include "machine/module.hpp"

namespace gpuprobe::machine {

struct CpuFeature {
  const char* name;
  const char* kernel_flag;  ///< In Linux's /proc/cpuinfo.
};

inline constexpr CpuFeature cpu_features[] = {
    {"sse", "sse"},           {"sse2", "sse2"},         {"sse3", "pni"},
    {"ssse3", "ssse3"},       {"sse4_1", "sse4_1"},     {"sse4_2", "sse4_2"},
    {"sse4a", "sse4a"},       {"avx", "avx"},           {"avx2", "avx2"},
    {"fma", "fma"},           {"f16c", "f16c"},         {"avx512f", "avx512f"},
    {"avx512bw", "avx512bw"}, {"avx512dq", "avx512dq"}, {"avx512vl", "avx512vl"},
    {"neon", "asimd"},        {"sve", "sve"},
};

}  // namespace gpuprobe::machine
