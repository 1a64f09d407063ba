# The executable alone has dependencies. It needs CLI11, and does without the others.
include(GNUInstallDirs)
include(cli11.cmake)
if(NOT GPUPROBE_CLI11_INCLUDE_DIR)
  return()
endif()

set(template "${PROJECT_SOURCE_DIR}/templates/gpu_config.h.in")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${template}")
file(READ "${template}" text)
file(CONFIGURE OUTPUT gpu_config_template.inc CONTENT "R\"template(@text@)template\"\n" @ONLY)

add_executable(
  gpuprobe
  arch.cpp
  check.cpp
  check_json.cpp
  check_text.cpp
  cmake_dir.cpp
  command_line.cpp
  configure.cpp
  count.cpp
  doctor.cpp
  features.cpp
  fleet.cpp
  process_table.cpp
  header.cpp
  kernels.cpp
  kernels_json.cpp
  kernels_text.cpp
  list.cpp
  main.cpp
  named_gpus.cpp
  output.cpp
  progress.cpp
  ps.cpp
  query.cpp
  run.cpp
  select.cpp
  survey.cpp
  test.cpp
  watch.cpp
  ../os/${system}/terminal.cpp
  ../survey/archive_members.cpp
  ../survey/binary_files.cpp
  ../survey/check.cpp
  ../survey/dependencies.cpp
  ../survey/frameworks.cpp
  ../survey/package_loading.cpp
  ../survey/parallel_kernels.cpp
)
set(module_dir "${CMAKE_INSTALL_DATADIR}/cmake/GpuProbe")
file(
  RELATIVE_PATH
  path_to_module
  "${CMAKE_INSTALL_FULL_BINDIR}"
  "${CMAKE_INSTALL_FULL_DATADIR}/cmake/GpuProbe"
)
set_source_files_properties(
  cmake_dir.cpp
  PROPERTIES
    COMPILE_DEFINITIONS
      "GPUPROBE_MODULE_DIR=\"${module_dir}\";GPUPROBE_PATH_TO_MODULE=\"${path_to_module}\""
)
find_package(Threads REQUIRED)
target_include_directories(gpuprobe PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(gpuprobe PRIVATE GPUPROBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuprobe PRIVATE gpuprobe_tools Threads::Threads)
target_include_directories(gpuprobe SYSTEM PRIVATE "${GPUPROBE_CLI11_INCLUDE_DIR}")
# It takes as long as many others together.
set_property(SOURCE command_line.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# Compiles <source>.cpp if there is an <include_dir>, and else <source>_left_out.cpp.
function(add_optional_part source include_dir title needs)
  if(include_dir)
    target_sources(gpuprobe PRIVATE ../${source}.cpp)
    target_include_directories(gpuprobe SYSTEM PRIVATE "${include_dir}")
  else()
    target_sources(gpuprobe PRIVATE ../${source}_left_out.cpp)
    message(NOTICE "gpuprobe is built without ${title}, which needs ${needs}.")
  endif()
endfunction()

find_path(GPUPROBE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
add_optional_part(devices/vulkan "${GPUPROBE_VULKAN_INCLUDE_DIR}" "Vulkan's devices" "Vulkan's headers (libvulkan-dev)")
find_path(GPUPROBE_OPENCL_INCLUDE_DIR CL/cl.h)
add_optional_part(devices/opencl "${GPUPROBE_OPENCL_INCLUDE_DIR}" "OpenCL's devices" "OpenCL's headers (opencl-c-headers)")

find_package(LibArchive QUIET)
set(archive_headers "")
if(LibArchive_FOUND)
  set(GPUPROBE_LIBARCHIVE_NEEDS "" CACHE STRING "The libraries that a static libarchive needs")
  set(archive_headers "${LibArchive_INCLUDE_DIRS}")
  target_link_libraries(gpuprobe PRIVATE LibArchive::LibArchive ${GPUPROBE_LIBARCHIVE_NEEDS})
endif()
add_optional_part(packages/archive "${archive_headers}" "reading wheels and archives" "libarchive (libarchive-dev)")
