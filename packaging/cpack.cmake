set(CPACK_PACKAGE_NAME gpuprobe)
set(CPACK_PACKAGE_VENDOR "The GpuProbe project")
set(
  CPACK_PACKAGE_CONTACT
  "The GpuProbe project"
  CACHE STRING
  "Whom a package names as its maintainer"
)
set(
  CPACK_PACKAGE_DESCRIPTION
  "A CMake module that chooses CUDA architectures, a library that verifies the GPU
at startup, and an executable that says whether a binary will run on a GPU."
)
set(
  CPACK_PACKAGE_FILE_NAME
  "gpuprobe-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_GENERATOR TGZ)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND EXISTS /etc/debian_version)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libzstd1) # It is loaded by name, for compressed kernels.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.22), pci.ids")
include(CPack)
