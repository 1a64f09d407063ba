// Texts among the constants of a program or library, which tell what no table of it does.
#pragma once

#include "base/os/random_access.hpp"
#include "binary/device_code.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

enum class EmbeddedText {
  compiler_banner,  ///< "Cuda compilation tools, release 12.8, V12.8.93".
  nvrtc_builtins,   ///< "libnvrtc-builtins.so.12.8".
  cudnn_parts,      ///< "libcudnn_ops.so".
  cuda_libraries,   ///< "libcublas.so.12".
  compat_note,      ///< The JSON in which cuda-compat lists the drivers that it accepts.
};

inline constexpr std::size_t longest_embedded_text = 400;

/// Each once. None for a file that cannot be read.
Strings embedded_texts(const std::string& path, EmbeddedText kind);

/// Whether it is named as a compiler is whose release may decide a verdict.
bool has_compiler_name(string_view path);

/// Where those texts start that may be asked of a file with this name and code.
std::vector<std::uint64_t> places_of_telling_texts(const RandomAccessFile& file, string_view path,
                                                   const DeviceCode& code);

}  // namespace gpuprobe::packages
