# Defines the commands, once for each build. With two copies of GpuProbe, the first one serves all.
cmake_policy(VERSION 3.22...4.0)

function(_gpuprobe_load)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(STRINGS "${here}/../version.txt" version LIMIT_COUNT 1)
  get_property(loaded GLOBAL PROPERTY _GPUPROBE_VERSION)
  if(loaded)
    if(version VERSION_GREATER loaded)
      message(
        WARNING
        "GpuProbe ${loaded} is already in this build, so ${version} in ${here} is not used."
      )
    endif()
    return()
  endif()
  set_property(GLOBAL PROPERTY _GPUPROBE_VERSION "${version}")

  # An installed package, or the release archive, says here where its parts are, and what is prebuilt.
  get_filename_component(data "${here}/../.." ABSOLUTE)
  set(include "${data}/src/include")
  include("${here}/installed.cmake" OPTIONAL)
  include("${data}/prebuilt/prebuilt.cmake" OPTIONAL)
  set_property(GLOBAL PROPERTY _GPUPROBE_DATA "${data}")
  set_property(GLOBAL PROPERTY _GPUPROBE_INCLUDE "${include}")
  set_property(GLOBAL PROPERTY _GPUPROBE_WORK "${CMAKE_BINARY_DIR}/CMakeFiles/GpuProbe")

  # Reads files of this folder, each once. Most are read only by a configure that needs them.
  function(_gpuprobe_use)
    foreach(name IN LISTS ARGV)
      get_property(done GLOBAL PROPERTY _GPUPROBE_READ_${name} SET)
      if(NOT done)
        set_property(GLOBAL PROPERTY _GPUPROBE_READ_${name} TRUE)
        include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cmake")
      endif()
    endforeach()
  endfunction()

  # gersemi: off
  _gpuprobe_use(architectures cache_folder components finish host_tools imported_targets messages
    offers package probe project_targets request scope state users_list)
  # gersemi: on
  _gpuprobe_use(
    ../add_kernels
    ../add_test
    ../attach
    ../check_source
    ../expect_launch
    ../require
    ../set_architectures
  )
endfunction()

_gpuprobe_load()
