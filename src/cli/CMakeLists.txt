# The executable alone has dependencies, and they are all headers.
find_package(CLI11 2.1 CONFIG QUIET)
find_path(GPUPROBE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
find_path(GPUPROBE_OPENCL_INCLUDE_DIR CL/cl.h)
if(NOT CLI11_FOUND OR NOT GPUPROBE_VULKAN_INCLUDE_DIR OR NOT GPUPROBE_OPENCL_INCLUDE_DIR)
  message(
    WARNING
    "The gpuprobe executable is left out: it needs CLI11 and the Vulkan and OpenCL headers (on Debian: libcli11-dev libvulkan-dev opencl-c-headers). The CMake module and the library work without it."
  )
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
  check_report.cpp
  command_line.cpp
  configure.cpp
  count.cpp
  doctor.cpp
  features.cpp
  header.cpp
  list.cpp
  main.cpp
  output.cpp
  ps.cpp
  query.cpp
  run.cpp
  select.cpp
  survey.cpp
  test.cpp
  watch.cpp
  ../devices/opencl.cpp
  ../devices/vulkan.cpp
  ../os/${system}/terminal.cpp
)
target_include_directories(gpuprobe PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(
  gpuprobe
  SYSTEM
  PRIVATE "${GPUPROBE_VULKAN_INCLUDE_DIR}" "${GPUPROBE_OPENCL_INCLUDE_DIR}"
)
target_compile_definitions(gpuprobe PRIVATE GPUPROBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpuprobe PRIVATE gpuprobe_tools CLI11::CLI11)
