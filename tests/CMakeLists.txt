# Unit tests use doctest. The rest drive the installed package with pytest, one CTest test a file.
# ./dev test installs what they need; whatever is missing shows as a skipped test.
set(
  GPUPROBE_DEV_TOOLS
  "$ENV{GPUPROBE_DEV_TOOLS}"
  CACHE PATH
  "Where ./dev keeps the tools that it installs"
)
if(NOT GPUPROBE_DEV_TOOLS)
  set(GPUPROBE_DEV_TOOLS "$ENV{HOME}/.cache/gpuprobe-dev")
endif()

find_package(nlohmann_json CONFIG QUIET)
find_path(GPUPROBE_DOCTEST_INCLUDE_DIR doctest/doctest.h)
find_path(
  GPUPROBE_CUDA_INCLUDE_DIR
  cuda.h
  HINTS "${GPUPROBE_DEV_TOOLS}/nvcc-13.0" /usr/local/cuda
  PATH_SUFFIXES targets/x86_64-linux/include include
)
find_path(
  GPUPROBE_NVML_INCLUDE_DIR
  nvml.h
  HINTS "${GPUPROBE_DEV_TOOLS}/nvml" /usr/local/cuda
  PATH_SUFFIXES targets/x86_64-linux/include include
)
find_path(GPUPROBE_DIRECTX_INCLUDE_DIR directx/dxcore_interface.h)
find_program(GPUPROBE_PYTEST pytest HINTS "${GPUPROBE_DEV_TOOLS}/venv/bin")

# A test that says what is missing. It is skipped, except in CI.
function(add_missing_test name what)
  add_test(
    NAME ${name}
    COMMAND "${CMAKE_COMMAND}" -E echo "Missing: ${what}. ./dev test installs it."
  )
  set(outcome SKIP)
  if(DEFINED ENV{CI})
    set(outcome FAIL)
  endif()
  set_tests_properties(${name} PROPERTIES ${outcome}_REGULAR_EXPRESSION Missing)
endfunction()

add_library(vendor_headers INTERFACE)
if(
  nlohmann_json_FOUND
  AND GPUPROBE_CUDA_INCLUDE_DIR
  AND GPUPROBE_NVML_INCLUDE_DIR
  AND GPUPROBE_DIRECTX_INCLUDE_DIR
)
  target_include_directories(
    vendor_headers
    SYSTEM
    INTERFACE
      "${GPUPROBE_NVML_INCLUDE_DIR}"
      "${GPUPROBE_CUDA_INCLUDE_DIR}"
      "${GPUPROBE_DIRECTX_INCLUDE_DIR}"
  )
  add_subdirectory(standin)
else()
  add_missing_test(standin "nlohmann-json, cuda.h, nvml.h or the DirectX headers")
endif()

if(GPUPROBE_DOCTEST_INCLUDE_DIR AND nlohmann_json_FOUND AND TARGET gpuprobe)
  add_subdirectory(unit)
else()
  add_missing_test(unit "doctest, nlohmann-json or CLI11")
endif()

if(NOT GPUPROBE_PYTEST OR NOT TARGET gpuprobe)
  add_missing_test(end_to_end "pytest, or the gpuprobe executable")
  return()
elseif(CMAKE_CROSSCOMPILING)
  return()
endif()

# The package is moved after it is installed, to a path with a space and an accent.
add_test(
  NAME install
  COMMAND
    "${CMAKE_COMMAND}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DNEEDS=${GPUPROBE_INSTRUMENTATION_NEEDS}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/support/install.cmake"
)
set_tests_properties(install PROPERTIES FIXTURES_SETUP package)

file(
  GLOB files
  RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  CONFIGURE_DEPENDS
  cli/test_*.py
  cmake/test_*.py
  runtime/test_*.py
  hardware/test_*.py
)
foreach(file IN LISTS files)
  string(REGEX REPLACE "test_|\\.py$" "" name "${file}")
  add_test(
    NAME ${name}
    COMMAND "${GPUPROBE_PYTEST}" "${file}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  )
  set_tests_properties(
    ${name}
    PROPERTIES
      FIXTURES_REQUIRED package
      SKIP_RETURN_CODE 77
      TIMEOUT 600
      ENVIRONMENT
        "GPUPROBE_BUILD_DIR=${PROJECT_BINARY_DIR};GPUPROBE_DEV_TOOLS=${GPUPROBE_DEV_TOOLS};PYTHONDONTWRITEBYTECODE=1"
  )
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(STRINGS "${file}" slow_tests REGEX "pytest\\.mark\\.slow")
  if(slow_tests MATCHES "pytestmark = ")
    set_tests_properties(${name} PROPERTIES LABELS wholly-slow)
  elseif(slow_tests)
    set_tests_properties(${name} PROPERTIES LABELS slow)
  endif()
endforeach()
