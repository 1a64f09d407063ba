cmake_minimum_required(VERSION 3.22)
project(minimal LANGUAGES CXX)

find_package(GpuProbe REQUIRED COMPONENTS CUDA)
enable_language(CUDA)

add_executable(app main.cu)
gpuprobe_attach(app STARTUP_CHECK ERROR)
