#include "toolchain/compiler.hpp"

#include <algorithm>

namespace gpuprobe::toolchain {

bool accepts(const Compiler& compiler, Capability capability, char suffix) {
  return std::any_of(compiler.supported.begin(), compiler.supported.end(), [&](const Arch& arch) {
    return arch.capability == capability && arch.suffix == suffix;
  });
}

bool is_supported(const Gfx& gfx, const GfxList& supported) {
  return supported.empty() ||
         std::any_of(supported.begin(), supported.end(),
                     [&gfx](const Gfx& known) { return known.name == gfx.processor(); });
}

std::string compiler_label(const Compiler& compiler) {
  if (compiler.path.empty()) return "a current CUDA toolkit";
  return format(compiler.is_clang ? "clang with CUDA {}" : "nvcc {}", {compiler.toolkit});
}

}  // namespace gpuprobe::toolchain
