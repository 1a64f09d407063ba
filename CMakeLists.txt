cmake_minimum_required(VERSION 3.22...4.0)

# Under FetchContent, CPM or add_subdirectory(), this does what find_package(GpuProbe) does. It calls
# no project(), which would enable languages and rerun the parent's hooks.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  set(
    GpuProbe_DIR
    "${CMAKE_CURRENT_LIST_DIR}/cmake"
    CACHE PATH
    "The folder with GpuProbeConfig.cmake"
    FORCE
  )
  set(GpuProbe_FIND_REQUIRED TRUE)
  set(GpuProbe_FIND_COMPONENTS "")
  get_directory_property(_gpuprobe_added_by PARENT_DIRECTORY)
  include("${GpuProbe_DIR}/GpuProbeConfig.cmake")
  _gpuprobe_serve_parent_directory()
  return()
endif()

file(STRINGS cmake/version.txt version LIMIT_COUNT 1)
project(
  GpuProbe
  VERSION ${version}
  DESCRIPTION "Build-time and run-time GPU capability checker"
  LANGUAGES CXX
)

option(BUILD_TESTING "Build the tests; ./dev test installs what they need" OFF)
option(GPUPROBE_FUZZ "Build the fuzzers in place of the tests; see the fuzz preset" OFF)
option(GPUPROBE_WARNINGS_AS_ERRORS "Treat the compiler's warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # It compiles in half the time of Release, and keeps the startup check small.
  set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# With one of GCC's unique symbols in it, a plug-in could never be unloaded.
add_compile_options($<$<AND:$<PLATFORM_ID:Linux>,$<CXX_COMPILER_ID:GNU>>:-fno-gnu-unique>)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(MSVC)
  add_compile_options(/W4 /utf-8 /bigobj "$<$<BOOL:${GPUPROBE_WARNINGS_AS_ERRORS}>:/WX>")
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(
    -Wall
    -Wextra
    -Wpedantic
    -Wconversion
    -Wshadow
    "$<$<BOOL:${GPUPROBE_WARNINGS_AS_ERRORS}>:-Werror>"
  )
endif()

add_subdirectory(src)
include(packaging/install.cmake)
include(packaging/cpack.cmake)

if(GPUPROBE_FUZZ)
  enable_testing()
  add_subdirectory(tests/fuzz)
elseif(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
