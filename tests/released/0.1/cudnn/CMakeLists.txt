cmake_minimum_required(VERSION 3.22)
project(with_cudnn LANGUAGES CXX)

find_package(GpuProbe REQUIRED COMPONENTS cuDNN)
gpuprobe_require(CUDNN 9.0)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE GpuProbe::cudnn)
gpuprobe_attach(app STARTUP_CHECK WARN)
