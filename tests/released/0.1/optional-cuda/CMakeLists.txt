# Builds with or without a CUDA toolkit, and runs with or without a GPU.
cmake_minimum_required(VERSION 3.22)
project(optional_cuda LANGUAGES CXX)

find_package(GpuProbe REQUIRED)

add_executable(app main.cpp)
target_compile_features(app PRIVATE cxx_std_17)
gpuprobe_attach(app CHECK_BINARY)

if(GpuProbe_CUDA_FOUND)
  enable_language(CUDA)
  target_sources(app PRIVATE squares.cu)
endif()
