# Before project(), CMake has not read the toolchain file, so nothing says that this is a cross
# build. A child CMake reads it for us, without its settings reaching the caller early.

# Sets in the caller what the toolchain file will set, as far as the probe needs it.
function(_gpuprobe_preview_toolchain)
  _gpuprobe_variable(file CMAKE_TOOLCHAIN_FILE)
  if(NOT file)
    _gpuprobe_environment(file CMAKE_TOOLCHAIN_FILE)
  endif()
  if(NOT file)
    if(CMAKE_SYSTEM_NAME)
      set(CMAKE_CROSSCOMPILING TRUE PARENT_SCOPE)
    endif()
    return()
  endif()
  set_property(GLOBAL PROPERTY _GPUPROBE_HAS_TOOLCHAIN_FILE TRUE)
  if(NOT IS_ABSOLUTE "${file}" AND EXISTS "${CMAKE_BINARY_DIR}/${file}")
    set(file "${CMAKE_BINARY_DIR}/${file}")
  endif()
  get_filename_component(file "${file}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")

  _gpuprobe_state(data DATA)
  _gpuprobe_state(work WORK)
  set(
    names
    CMAKE_CROSSCOMPILING
    CMAKE_SYSTEM_PROCESSOR
    CMAKE_SYSROOT
    CMAKE_FIND_ROOT_PATH
    CMAKE_PREFIX_PATH
    CMAKE_CUDA_COMPILER
    CMAKE_CUDA_HOST_COMPILER
    CMAKE_CUDA_FLAGS
    CMAKE_TRY_COMPILE_TARGET_TYPE
    CMAKE_CUDA_ARCHITECTURES
    CMAKE_HIP_COMPILER
    CMAKE_HIP_ARCHITECTURES
    GPUPROBE_TARGETS
    GPUPROBE_FALLBACK
    GPUPROBE_SPECIALIZE
  )
  # The file may depend on the user's -D options.
  get_cmake_property(entries CACHE_VARIABLES)
  set(options "")
  foreach(name IN LISTS entries)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    if(
      name MATCHES "^[A-Za-z0-9_]+$"
      AND NOT type MATCHES "INTERNAL|STATIC"
      AND NOT name MATCHES "^CMAKE_(TOOLCHAIN_FILE|PROJECT_)|_ARCHITECTURES$"
    )
      string(APPEND options "set(${name} [=====[$CACHE{${name}}]=====] CACHE STRING \"\")\n")
    endif()
  endforeach()
  file(REMOVE_RECURSE "${work}/toolchain")
  file(WRITE "${work}/toolchain/options.cmake" "${options}")
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" -G "${CMAKE_GENERATOR}" -S "${data}/templates/toolchain" -B
      "${work}/toolchain" -C "${work}/toolchain/options.cmake" "-DCMAKE_TOOLCHAIN_FILE=${file}"
      "-DNAMES=${names}"
    RESULT_VARIABLE result
    OUTPUT_QUIET
    ERROR_VARIABLE log
  )
  if(NOT result STREQUAL "0")
    _gpuprobe_add_finding(
      error
      "[bad-input] the toolchain file ${file} cannot be read before project()\n fix: Call find_package(GpuProbe) after project().\n${log}"
    )
  endif()
  foreach(name IN LISTS names)
    if(EXISTS "${work}/toolchain/values/${name}")
      file(READ "${work}/toolchain/values/${name}" value)
      set(${name} "${value}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
