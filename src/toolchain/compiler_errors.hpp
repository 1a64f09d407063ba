// Why compilers fail at the simplest kernel, by what they print.
#pragma once

#include "toolchain/module.hpp"

namespace gpuprobe::toolchain {

struct CompilerError {
  const char* sign;  ///< A part of the compiler's output.
  bool of_host_compiler;
  const char* cause;
  const char* fix;
};

inline constexpr const char* install_runtime_files =
    "Install the CUDA runtime's development files of the same version: cuda-cudart-dev, or "
    "nvidia-cuda-runtime with pip.";

inline constexpr const char* use_developer_prompt =
    "Configure from a Developer Command Prompt, or name cl.exe in CMAKE_CUDA_HOST_COMPILER.";

inline constexpr CompilerError compiler_errors[] = {
    {"cc1plus'", true, "The host compiler has no C++ front end",
     "Install the g++ that has the same version as gcc, or name a g++ in "
     "CMAKE_CUDA_HOST_COMPILER."},
    {"exception specification is incompatible", false,
     "This toolkit's math headers conflict with those of glibc 2.41 and later",
     "Use a newer toolkit, or a host compiler with an older glibc, such as conda-forge's gxx."},
    {"Unsupported .version", false,
     "The toolkit's parts are of different releases: its nvvm is newer than its ptxas",
     "Install nvcc and nvvm in one version; with pip, nvidia-cuda-nvcc and nvidia-nvvm."},
    {"cicc: not found", false,
     "The toolkit lacks nvvm, or nvcc is a link that stands outside its toolkit",
     "Install nvvm in nvcc's version, or name the toolkit's own bin/nvcc."},
    {"cuda_runtime.h: No such file", false,
     "The CUDA runtime's headers are missing, or nvcc is a link that stands outside its toolkit",
     install_runtime_files},
    {"crt/host_config.h: No such file", false, "The compiler's own headers are missing",
     "Install them in nvcc's version: cuda-crt, or nvidia-cuda-crt with pip."},
    {"-lcudadevrt", false, "The CUDA runtime's libraries are missing, or not where nvcc looks",
     "Install cuda-cudart-static, or add their folder to CMAKE_CUDA_FLAGS with -L."},
    {"-lcudart", false, "The CUDA runtime's libraries are missing, or not where nvcc looks",
     "Install cuda-cudart-static, or add their folder to CMAKE_CUDA_FLAGS with -L."},
    {"Unsupported gpu architecture", false,
     "A flag names an architecture that this compiler does not have",
     "Take that flag out of CMAKE_CUDA_FLAGS, CUDAFLAGS or NVCC_APPEND_FLAGS."},
    {"Cannot find compiler 'cl.exe'", true, "nvcc needs Visual Studio's compiler",
     use_developer_prompt},
    {"cannot find libdevice", false, "Clang does not find the toolkit's device library",
     "Name a whole toolkit in CUDAToolkit_ROOT."},
    {"cannot find CUDA installation", false, "Clang does not recognise the toolkit",
     "Name a whole toolkit in CUDAToolkit_ROOT."},
    {"texture_fetch_functions.h", false, "This clang is too old for the toolkit",
     "Use a newer clang, or name an older toolkit in CUDAToolkit_ROOT."},
    {"curand_mtgp32_kernel.h", false, "Clang's CUDA support needs cuRAND's headers",
     "Install them into the toolkit: libcurand-dev."},
    {"cannot find ROCm device library", false, "ROCm's device libraries are missing",
     "Install rocm-device-libs, or add --rocm-device-lib-path to CMAKE_HIP_FLAGS."},
    {"cannot find HIP runtime", false, "Clang does not find ROCm",
     "Set ROCM_PATH, or add --rocm-path to CMAKE_HIP_FLAGS."},
    {"'cmath' file not found", true,
     "Clang has picked the newest GCC that is installed, and that lacks its C++ headers",
     "Install libstdc++-N-dev for the highest N in /usr/lib/gcc/x86_64-linux-gnu."},
    {"invalid target ID", false, "This clang does not know the architecture",
     "Use a ROCm release that supports the GPU."},
    {"hip_runtime.h' file not found", false, "HIP's headers are missing",
     "Install HIP's development files, or set ROCM_PATH."},
};

}  // namespace gpuprobe::toolchain
