# The executable alone has dependencies. It needs CLI11, and does without the others.
include(GNUInstallDirs)
include(cli11.cmake)
if(NOT GPUPROBE_CLI11_INCLUDE_DIR)
  return()
endif()

# Makes <file's name>.inc, which holds the file's text as a string of C++.
foreach(
  file
  IN
  ITEMS
    templates/gpu_config.h.in
    src/packages/python/ask_framework.py
    src/packages/python/describe_interpreter.py
    src/cli/page/page.css
    src/cli/page/parts.js
    src/cli/page/check.js
    src/cli/page/kernels.js
    src/cli/page/fleet.js
)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
  file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endforeach()

# Without what <source>.cpp needs, <source>_left_out.cpp takes its place.
macro(choose_optional_part source found title needs)
  if(${found})
    list(APPEND unused /${source}_left_out.cpp)
  else()
    list(APPEND unused /${source}.cpp)
    message(NOTICE "gpuprobe is built without ${title}, which needs ${needs}.")
  endif()
endmacro()

find_path(GPUPROBE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
choose_optional_part(vulkan GPUPROBE_VULKAN_INCLUDE_DIR "Vulkan's devices" "Vulkan's headers (libvulkan-dev)")
find_path(GPUPROBE_OPENCL_INCLUDE_DIR CL/cl.h)
choose_optional_part(opencl GPUPROBE_OPENCL_INCLUDE_DIR "OpenCL's devices" "OpenCL's headers (opencl-c-headers)")
find_package(LibArchive QUIET)
choose_optional_part(archive LibArchive_FOUND "reading wheels and archives" "libarchive (libarchive-dev)")
if(LibArchive_FOUND)
  find_package(ZLIB REQUIRED) # libarchive needs it too.
endif()
find_package(OpenSSL QUIET COMPONENTS Crypto)
choose_optional_part(digest OpenSSL_FOUND "reading container images" "OpenSSL (libssl-dev)")
find_package(Threads REQUIRED)

foreach(
  module
  IN
  ITEMS graphics packages images check cli
)
  add_module(${module} ${unused})
endforeach()
add_executable(gpuprobe main.cpp)
target_link_libraries(gpuprobe PRIVATE module_cli)

foreach(folder IN ITEMS "${GPUPROBE_VULKAN_INCLUDE_DIR}" "${GPUPROBE_OPENCL_INCLUDE_DIR}")
  if(folder)
    target_include_directories(module_graphics SYSTEM PRIVATE "${folder}")
  endif()
endforeach()
if(LibArchive_FOUND)
  set(GPUPROBE_LIBARCHIVE_NEEDS "" CACHE STRING "The libraries that a static libarchive needs")
  target_link_libraries(
    module_packages
    PRIVATE LibArchive::LibArchive ZLIB::ZLIB ${GPUPROBE_LIBARCHIVE_NEEDS}
  )
endif()
if(OpenSSL_FOUND)
  target_link_libraries(module_images PRIVATE OpenSSL::Crypto)
endif()
target_include_directories(module_packages PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(module_packages PUBLIC Threads::Threads)

set(module_dir "${CMAKE_INSTALL_DATADIR}/cmake/GpuProbe")
file(
  RELATIVE_PATH
  path_to_module
  "${CMAKE_INSTALL_FULL_BINDIR}"
  "${CMAKE_INSTALL_FULL_DATADIR}/cmake/GpuProbe"
)
target_compile_definitions(
  module_cli
  PRIVATE
    GPUPROBE_MODULE_DIR="${module_dir}"
    GPUPROBE_PATH_TO_MODULE="${path_to_module}"
    GPUPROBE_VERSION="${PROJECT_VERSION}"
)
target_include_directories(module_cli PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(module_cli SYSTEM PRIVATE "${GPUPROBE_CLI11_INCLUDE_DIR}")
# It takes as long as all the others together.
set_property(SOURCE command_line.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
