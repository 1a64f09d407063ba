# Sets GPUPROBE_CLI11_INCLUDE_DIR: to the system's CLI11, or else to a release that is downloaded.
find_path(GPUPROBE_CLI11_INCLUDE_DIR CLI/Version.hpp)
if(GPUPROBE_CLI11_INCLUDE_DIR)
  file(STRINGS "${GPUPROBE_CLI11_INCLUDE_DIR}/CLI/Version.hpp" line REGEX "define CLI11_VERSION ")
  string(REGEX MATCH "[0-9]+\\.[0-9]+" found_version "${line}")
  if(found_version VERSION_GREATER_EQUAL 2.1)
    return()
  endif()
endif()
set(GPUPROBE_CLI11_INCLUDE_DIR "")

set(
  GPUPROBE_CLI11_URL
  https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
  CACHE STRING
  "Where to get CLI11 when the system has none"
)
set(
  GPUPROBE_CLI11_SHA256
  46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da
  CACHE STRING
  "The hash of that file"
)
set(folder "${CMAKE_CURRENT_BINARY_DIR}/cli11-${GPUPROBE_CLI11_SHA256}")
if(NOT EXISTS "${folder}")
  # With EXPECTED_HASH, being offline would end the configure.
  message(STATUS "Downloading ${GPUPROBE_CLI11_URL}")
  file(
    DOWNLOAD "${GPUPROBE_CLI11_URL}"
    "${folder}.tar.gz"
    INACTIVITY_TIMEOUT 30
    TLS_VERIFY ON
    STATUS status
  )
  file(SHA256 "${folder}.tar.gz" hash)
  list(POP_FRONT status failed problem)
  if(NOT failed AND NOT hash STREQUAL GPUPROBE_CLI11_SHA256)
    message(
      FATAL_ERROR
      "${GPUPROBE_CLI11_URL} has the SHA-256 ${hash}, and not ${GPUPROBE_CLI11_SHA256}. Install CLI11 (libcli11-dev) instead."
    )
  elseif(failed)
    set(
      need
      "The gpuprobe executable needs CLI11, which is not installed and cannot be downloaded: ${problem}. Install it (libcli11-dev)."
    )
    if(SKBUILD)
      message(FATAL_ERROR "${need}")
    endif()
    message(WARNING "${need} The CMake module and the library are built without it.")
    return()
  endif()
  file(ARCHIVE_EXTRACT INPUT "${folder}.tar.gz" DESTINATION "${folder}")
endif()
file(GLOB GPUPROBE_CLI11_INCLUDE_DIR "${folder}/*/include")
