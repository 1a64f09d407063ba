# What the toolchain file sets. Before project(), CMake has not read it, so nothing says that this is a
# cross build, and afterwards nothing tells its settings from the project's. A child CMake reads it for us,
# and tells which CUDA toolset Visual Studio has.

# Gives a folder with a file for each value; nothing when there is nothing to ask. Where the file cannot be
# read, the state TOOLCHAIN_ERROR says why.
function(_gpuprobe_read_toolchain_file out)
  set(${out} "" PARENT_SCOPE)
  _gpuprobe_variable(file CMAKE_TOOLCHAIN_FILE)
  if(NOT file)
    _gpuprobe_environment(file CMAKE_TOOLCHAIN_FILE)
  endif()
  if(NOT file AND NOT CMAKE_GENERATOR MATCHES "Visual Studio")
    return()
  endif()
  _gpuprobe_state(data DATA)
  _gpuprobe_state(work WORK)
  set(${out} "${work}/toolchain/values" PARENT_SCOPE)
  _gpuprobe_first_time(first TOOLCHAIN_FILE)
  if(NOT first)
    return()
  elseif(NOT IS_ABSOLUTE "${file}" AND EXISTS "${CMAKE_BINARY_DIR}/${file}")
    set(file "${CMAKE_BINARY_DIR}/${file}")
  endif()
  if(file)
    get_filename_component(file "${file}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    set_property(GLOBAL PROPERTY _GPUPROBE_READ_TOOLCHAIN_FILE TRUE)
  endif()
  set(generator -G "${CMAKE_GENERATOR}")
  foreach(part IN ITEMS INSTANCE PLATFORM TOOLSET)
    if(CMAKE_GENERATOR_${part})
      list(APPEND generator "-DCMAKE_GENERATOR_${part}=${CMAKE_GENERATOR_${part}}")
    endif()
  endforeach()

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
    CMAKE_VS_PLATFORM_TOOLSET_CUDA
    CMAKE_VS_PLATFORM_TOOLSET_CUDA_CUSTOM_DIR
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
      AND NOT "$CACHE{${name}}" STREQUAL ""
      AND NOT name MATCHES "^CMAKE_(TOOLCHAIN_FILE|PROJECT_)|_ARCHITECTURES$"
    )
      string(APPEND options "set(${name} [=====[$CACHE{${name}}]=====] CACHE STRING \"\")\n")
    endif()
  endforeach()
  file(REMOVE_RECURSE "${work}/toolchain")
  file(WRITE "${work}/toolchain/options.cmake" "${options}")
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" ${generator} -S "${data}/templates/toolchain" -B "${work}/toolchain" -C
      "${work}/toolchain/options.cmake" "-DCMAKE_TOOLCHAIN_FILE=${file}" "-DNAMES=${names}"
      -DVCPKG_MANIFEST_INSTALL=OFF
    RESULT_VARIABLE result
    OUTPUT_QUIET
    ERROR_VARIABLE log
  )
  if(NOT result STREQUAL "0")
    set_property(
      GLOBAL
      PROPERTY
        _GPUPROBE_TOOLCHAIN_ERROR
          "[bad-input] the toolchain file ${file} cannot be read before project()\n fix: Call find_package(GpuProbe) after project().\n${log}"
    )
  endif()
endfunction()

# Sets in the caller what the toolchain file will set, as far as the probe needs it.
function(_gpuprobe_preview_toolchain)
  _gpuprobe_read_toolchain_file(values)
  if(values STREQUAL "")
    if(CMAKE_SYSTEM_NAME)
      set(CMAKE_CROSSCOMPILING TRUE PARENT_SCOPE)
    endif()
    return()
  endif()
  _gpuprobe_state(has_file READ_TOOLCHAIN_FILE)
  set_property(GLOBAL PROPERTY _GPUPROBE_HAS_TOOLCHAIN_FILE "${has_file}")
  _gpuprobe_state(error TOOLCHAIN_ERROR)
  if(NOT error STREQUAL "")
    _gpuprobe_add_finding(error "${error}")
  endif()
  _gpuprobe_use(modules)
  _gpuprobe_glob(names "${values}" *)
  foreach(name IN LISTS names)
    file(READ "${values}/${name}" value)
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
endfunction()
