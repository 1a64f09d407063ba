cmake_minimum_required(VERSION 3.22)
project(squares LANGUAGES CXX)

find_package(GpuProbe REQUIRED COMPONENTS CUDA)
enable_language(CUDA)
find_package(Python REQUIRED COMPONENTS Development.Module)

python_add_library(squares MODULE WITH_SOABI module.cpp squares.cu)
target_compile_features(squares PRIVATE cxx_std_17)
# No STARTUP_CHECK, which would end the interpreter: module.cpp asks, and raises.
gpuprobe_attach(squares CHECK_KERNELS)
install(TARGETS squares DESTINATION .)
