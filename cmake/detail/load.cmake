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

  # An installed package says here where its parts are, and what is prebuilt.
  get_filename_component(data "${here}/../.." ABSOLUTE)
  set(include "${data}/src/include")
  include("${here}/installed.cmake" OPTIONAL)
  set_property(GLOBAL PROPERTY _GPUPROBE_DATA "${data}")
  set_property(GLOBAL PROPERTY _GPUPROBE_INCLUDE "${include}")
  set_property(GLOBAL PROPERTY _GPUPROBE_WORK "${CMAKE_BINARY_DIR}/CMakeFiles/GpuProbe")

  # gersemi: off
  foreach(name IN ITEMS
      architectures cache_folder compile_tool components finish host_tools imported_targets
      link_graph linked_code messages offers package probe project_targets request run_kernel runtime
      sources state target_flags toolchain users_list variants)
    include("${here}/${name}.cmake")
  endforeach()
  # gersemi: on
  foreach(name IN ITEMS add_test attach require set_architectures)
    include("${here}/../${name}.cmake")
  endforeach()
endfunction()

_gpuprobe_load()
