# A header-only library. It compiles nothing, so it finds GpuProbe only in its users' builds, where
# gpu_config.h describes their GPUs.
cmake_minimum_required(VERSION 3.22)
project(saxpy LANGUAGES NONE)

add_library(saxpy INTERFACE)
target_include_directories(saxpy INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(saxpy INTERFACE $<INSTALL_INTERFACE:GpuProbe::config>)

install(FILES saxpy.cuh DESTINATION include)
install(TARGETS saxpy EXPORT saxpy-targets)
install(EXPORT saxpy-targets NAMESPACE saxpy:: DESTINATION share/cmake/saxpy)
install(FILES saxpy-config.cmake DESTINATION share/cmake/saxpy)
