// What is known of the compilers.
#pragma once

#include "gpu/arch.hpp"
#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

/// A CUDA compiler, as it describes itself.
struct Compiler {
  std::string path;  ///< Empty when there is none.
  bool is_clang = false;
  Version toolkit;
  std::string root;
  std::string
      library_root;  ///< The folder with nvvm/libdevice, which CMake gives clang as --cuda-path.
  std::string include_dir;
  ArchList supported;
  std::optional<Capability> default_capability;  ///< What nvcc builds for when it is told nothing.
  std::string own_folder;   ///< That of the toolkit's real nvcc or ptxas, behind any wrapper.
  std::string search_path;  ///< The PATH on which nvcc looks for its parts and its host compiler.
  /// What its ptxas has said of features, where the table is not enough: "wgmma 90a".
  Strings assembled;
  Strings not_assembled;
};

bool accepts(const Compiler& compiler, Capability capability, char suffix = 0);
/// "nvcc 13.0", for messages.
std::string compiler_label(const Compiler& compiler);

/// What came of compiling a small kernel.
struct Trial {
  enum class Result { not_tried, passed, did_not_compile, did_not_link } result = Result::not_tried;
  std::string command;  ///< The one that failed.
  std::string output;
  std::string cxx_library = {};  ///< The libstdc++ that it linked.
};

inline bool has_failed(const Trial& trial) {
  return trial.result == Trial::Result::did_not_compile ||
         trial.result == Trial::Result::did_not_link;
}

/// The C++ compiler that nvcc runs.
struct HostCompiler {
  std::string name;    ///< As it was asked for.
  std::string path;    ///< Empty when it was not found.
  std::string family;  ///< "GCC", "Clang" or "MSVC"; empty for any other.
  Number version;      ///< The major one; for MSVC, _MSC_VER.
  Number newest_allowed;
  std::string limit_header;  ///< The toolkit's file that says so.
  std::string machine;       ///< What it builds for, as in "x86_64-linux-gnu".
};

struct CudaToolchain {
  std::string located;  ///< The program that was found, even if it is no compiler.
  Compiler compiler;
  Trial trial;
  Trial of_headers;  ///< Where the trial passed only without the standard headers, that with them.
  Trial of_mixed_link;               ///< With the project's C++ compiler.
  std::optional<HostCompiler> host;  ///< Looked at only where it may explain something.
  bool lacks_arm_libraries = false;
  /// After a failed trial, an installed compiler that passes it in the place of one of the two.
  std::string working_host_compiler;
  Compiler working_compiler;
};

/// Whether a HIP compiler builds for `gfx`. `supported` is empty when any architecture may be.
bool is_supported(const Gfx& gfx, const GfxList& supported);

struct HipToolchain {
  std::string path;   ///< Empty when there is none.
  GfxList supported;  ///< Empty when that is unknown.
  Trial trial;
};

}  // namespace gpuprobe::toolchain
