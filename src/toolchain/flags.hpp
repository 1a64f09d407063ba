// Architectures as compilers' flags, and in PyTorch's spelling.
#pragma once

#include "gpu/arch.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

/// One -gencode for each image.
Strings nvcc_flags(const ArchList& list);
Strings clang_flags(const ArchList& list);
/// "8.0;9.0+PTX", for TORCH_CUDA_ARCH_LIST. PyTorch cannot ask for PTX alone.
std::string torch_text(const ArchList& list);

/// What -gencode, -arch, -code and clang's equivalents ask for.
ArchList architectures_in(const Strings& flags);
/// Whether they name any, be it by number or as `native` or `all`.
bool names_architectures(const Strings& flags);
/// `flags` without those options.
Strings without_architectures(const Strings& flags);

/// The last value of an option that has any of these names, written "name value" or "name=value".
std::string flag_value(const Strings& flags, std::initializer_list<string_view> names);

}  // namespace gpuprobe::toolchain
