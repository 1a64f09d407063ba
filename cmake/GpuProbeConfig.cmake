#[=[
find_package(GpuProbe [REQUIRED] [QUIET] [COMPONENTS CUDA GPU cuDNN NCCL TensorRT HIP DirectML Libraries])

Probes the machine, chooses CMAKE_CUDA_ARCHITECTURES and writes gpu_config.h. The same file serves
a checkout and an installed package. docs/cmake.md is the reference.
#]=]
if(CMAKE_VERSION VERSION_LESS 3.22)
  set(GpuProbe_FOUND FALSE)
  set(GpuProbe_NOT_FOUND_MESSAGE "GpuProbe needs CMake 3.22 or newer, not ${CMAKE_VERSION}.")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.22...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/load.cmake")
_gpuprobe_find_package()
_gpuprobe_show_findings()
cmake_policy(POP)
