include(CMakeFindDependencyMacro)
find_dependency(GpuProbe)
include("${CMAKE_CURRENT_LIST_DIR}/saxpy-targets.cmake")
