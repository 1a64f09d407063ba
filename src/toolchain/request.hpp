// What is asked of the compilers and the libraries.
#pragma once

#include <array>
#include <optional>

#include "base/text.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

enum class Specialize { off, family, arch };

/// Reads GPUPROBE_SPECIALIZE. Throws Error.
Specialize parse_specialize(string_view text);

/// The machine that the build's programs are for.
struct Platform {
  bool cross = false;     ///< It is not this machine.
  std::string processor;  ///< "x86_64" or "aarch64", however CMake spells it.
  std::string sysroot;
  Strings find_roots;
};

inline bool is_arm(const Platform& platform) { return platform.processor == "aarch64"; }

/// A value, and where the user gave it.
struct Given {
  std::string value;  ///< Empty when nothing was given.
  std::string variable;
  bool from_environment = false;
};

struct CompilerRequest {
  Given path;              ///< Without one, the compiler is searched for.
  bool ruled_out = false;  ///< check_language() has found none.
  bool enabled = false;    ///< CMake has compiled with it, which is proof enough.
  Strings flags;
};

struct CudaRequest : CompilerRequest {
  Strings nvcc_variables;  ///< The flags in NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
  Strings toolkit_roots;
  Given host_compiler;  ///< What CMake passes to nvcc as -ccbin.
  /// Visual Studio runs nvcc in an environment of its own, which has cl.exe on the PATH.
  bool host_compiler_comes_later = false;
  /// The flags of a program's link, if the compiler has to be able to link one.
  std::optional<Strings> link_flags;
  std::string cxx_compiler;  ///< The project's, where that is known.
  /// The toolkit of Visual Studio's CUDA integration, which alone decides under that generator. It
  /// is unknown where there is no integration.
  std::optional<Version> toolset;
  bool was_tried = false;   ///< By an earlier configure of this build tree.
  Version enabled_toolkit;  ///< What CMake found when it enabled the language.
};

/// The flags that reach every compilation.
Strings common_flags(const CudaRequest& request);

/// Where the user says that cuDNN, NCCL or TensorRT is.
struct LibraryHints {
  std::vector<Given> roots;
  std::vector<Given> include_dirs;
  std::vector<Given> libraries;
};

struct LibraryRequest {
  std::array<LibraryHints, 3> hints;  ///< In the order of library_kinds.
  Strings prefixes;                   ///< CMAKE_PREFIX_PATH.
  bool may_load = true;               ///< A library may be loaded, in a child, to ask it.
};

/// The arguments of gpuprobe_check_source().
struct SourceCheck {
  std::string file;  ///< Absolute. Without one, `text` is the source.
  std::string text;
  std::vector<Strings> flags;  ///< For each configuration that has its own.
};

}  // namespace gpuprobe::toolchain
