# A superbuild chooses once, and hands the same compiler and list to each project. Those need not use
# GpuProbe. One that does keeps the list, and checks it.
cmake_minimum_required(VERSION 3.22)
project(superbuild LANGUAGES NONE)

find_package(GpuProbe REQUIRED COMPONENTS CUDA)

include(ExternalProject)
ExternalProject_Add(
  minimal
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../minimal"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/minimal"
  INSTALL_COMMAND ""
  # Unlike CMAKE_ARGS, these keep a list's semicolons.
  CMAKE_CACHE_ARGS
    "-DCMAKE_CUDA_COMPILER:FILEPATH=${CMAKE_CUDA_COMPILER}"
    "-DCMAKE_CUDA_ARCHITECTURES:STRING=${GpuProbe_CUDA_ARCHITECTURES}"
    "-DTORCH_CUDA_ARCH_LIST:STRING=${GpuProbe_TORCH_CUDA_ARCH_LIST}"
    "-DGpuProbe_DIR:PATH=${GpuProbe_DIR}"
)
