# Projects that have a variable of their own for the architectures, under their name in project().
#
# DECIDES  When the user has set one of these, Inject.cmake leaves the choice to the project.
# FILLS    Pairs of a variable and a spelling from src/build/spellings.cpp, which it sets otherwise.
function(_gpuprobe_known_project name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DECIDES;FILLS")
  set_property(GLOBAL APPEND PROPERTY _GPUPROBE_DECIDING_VARIABLES ${arg_DECIDES})
  if(DEFINED arg_FILLS)
    set_property(GLOBAL PROPERTY _GPUPROBE_FILLS_${name} ${arg_FILLS})
  endif()
endfunction()

# gersemi: off
_gpuprobe_known_project(amrex DECIDES AMReX_CUDA_ARCH FILLS AMReX_CUDA_ARCH numbers_below_100)
_gpuprobe_known_project(bitsandbytes DECIDES COMPUTE_CAPABILITY FILLS COMPUTE_CAPABILITY numbers)
_gpuprobe_known_project(ctranslate2 DECIDES CUDA_ARCH_LIST
  FILLS CUDA_ARCH_LIST selectable CUDA_NVCC_FLAGS flags_for_the_rest)
_gpuprobe_known_project(cutlass DECIDES CUTLASS_NVCC_ARCHS
  FILLS CUTLASS_NVCC_ARCHS specific CUTLASS_NVCC_ARCHS_ENABLED specific)
_gpuprobe_known_project(ginkgo DECIDES GINKGO_CUDA_ARCHITECTURES)
_gpuprobe_known_project(gromacs DECIDES GMX_CUDA_ARCHITECTURES GMX_CUDA_TARGET_SM GMX_CUDA_TARGET_COMPUTE
  FILLS GMX_CUDA_ARCHITECTURES cmake)
_gpuprobe_known_project(opencv DECIDES CUDA_ARCH_BIN CUDA_ARCH_PTX CUDA_GENERATION
  FILLS CUDA_ARCH_BIN dotted CUDA_ARCH_PTX dotted_ptx)
_gpuprobe_known_project(popsift DECIDES PopSift_CUDA_CC_LIST FILLS PopSift_CUDA_CC_LIST numbers)
_gpuprobe_known_project(tiny-cuda-nn DECIDES TCNN_CUDA_ARCHITECTURES FILLS TCNN_CUDA_ARCHITECTURES numbers)
_gpuprobe_known_project(xgboost DECIDES GPU_COMPUTE_VER)
# gersemi: on

# Kokkos has a switch for each architecture, and takes only one.
function(_gpuprobe_kokkos_switches out)
  get_cmake_property(names CACHE_VARIABLES)
  list(
    FILTER names
    INCLUDE
    REGEX "^Kokkos_ARCH_(KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)[0-9]+$"
  )
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_fill_kokkos)
  _gpuprobe_kokkos_switches(switches)
  foreach(switch IN LISTS switches)
    if(${switch})
      return()
    endif()
  endforeach()
  if(NOT Kokkos_ENABLE_CUDA)
    return()
  endif()
  set(known "${_gp_as_kokkos}")
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/cmake/kokkos_arch.cmake")
    file(READ "${CMAKE_CURRENT_SOURCE_DIR}/cmake/kokkos_arch.cmake" known)
  endif()
  foreach(name IN LISTS _gp_as_kokkos)
    if(known MATCHES "${name}")
      unset(Kokkos_ARCH_${name} CACHE)
      _gpuprobe_offer(Kokkos_ARCH_${name} ON)
      _gpuprobe_status("for this project, Kokkos_ARCH_${name}=ON")
      _gpuprobe_amend_request(PROJECT_TAKES_ONE ON)
      return()
    endif()
  endforeach()
  _gpuprobe_status("this Kokkos has no switch for ${_gp_as_cmake}, so it chooses by itself")
endfunction()

# CMake sets the watched variable in each project().
function(_gpuprobe_fill_known_project watched access name)
  string(TOLOWER "${name}" name)
  _gpuprobe_state(fills "FILLS_${name}")
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR (fills STREQUAL "" AND NOT name STREQUAL "kokkos"))
    return()
  endif()
  _gpuprobe_ask_about_build()
  include("${_gp_answer}")
  if(_gp_failed OR _gp_as_cmake STREQUAL "")
    return()
  elseif(name STREQUAL "kokkos")
    _gpuprobe_fill_kokkos()
  endif()
  _gpuprobe_first_time(first FILL_${name})
  if(NOT first)
    return()
  endif()
  set(filled "")
  while(fills)
    list(POP_FRONT fills variable spelling)
    set(value "${_gp_as_${spelling}}")
    if(spelling STREQUAL "flags_for_the_rest") # They join the user's other flags.
      _gpuprobe_cached(users ${variable})
      list(PREPEND value ${users})
    endif()
    _gpuprobe_offer(${variable} "${value}")
    if(value MATCHES "[0-9]")
      string(APPEND filled " ${variable}=\"${value}\"")
    endif()
  endwhile()
  if(NOT filled STREQUAL "")
    _gpuprobe_status("for this project,${filled}")
  endif()
endfunction()

function(_gpuprobe_watch_for_known_projects)
  variable_watch(PROJECT_NAME _gpuprobe_fill_known_project)
  if(DEFINED PROJECT_NAME)
    _gpuprobe_fill_known_project(PROJECT_NAME MODIFIED_ACCESS "${PROJECT_NAME}")
  endif()
endfunction()

# Gives the variable through which the user has told the project what to build for, if there is one.
function(_gpuprobe_users_project_variable out)
  set(${out} "" PARENT_SCOPE)
  _gpuprobe_state(names DECIDING_VARIABLES)
  _gpuprobe_kokkos_switches(switches)
  foreach(name IN LISTS names switches)
    _gpuprobe_cached(value ${name})
    if(name MATCHES "^(TCNN|AMReX)_" AND NOT value) # These two read the environment too.
      string(TOUPPER ${name} upper)
      _gpuprobe_environment(value ${upper})
    endif()
    if(value AND NOT value MATCHES "^(Auto|native)$")
      set(${out} ${name} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Has GpuProbe stand aside, when the user has chosen in the project's own way.
function(_gpuprobe_note_projects_variable)
  _gpuprobe_users_project_variable(variable)
  _gpuprobe_input(targets GPUPROBE_TARGETS)
  _gpuprobe_state(users_list CUDA_REQUEST)
  if(NOT variable STREQUAL "")
    set(reason "${variable} is set")
  elseif(
    DEFINED CACHE{GGML_NATIVE}
    AND NOT GGML_NATIVE
    AND targets STREQUAL ""
    AND users_list STREQUAL ""
  )
    set(reason "GGML_NATIVE=OFF asks for a build that runs elsewhere")
    set(variable GGML_NATIVE)
  else()
    return()
  endif()
  set_property(GLOBAL PROPERTY _GPUPROBE_PROJECT_DECIDES TRUE)
  _gpuprobe_amend_request(PROJECT_VARIABLE ${variable})

  if(users_list STREQUAL "")
    set_property(GLOBAL PROPERTY _GPUPROBE_CUDA_STANDING_ASIDE "${reason}")
    _gpuprobe_amend_request(CUDA_LIST OFF)
    _gpuprobe_cache_entry_is_unchanged(unchanged CUDA)
    _gpuprobe_cached(written _GPUPROBE_CUDA_WRITTEN)
    if(unchanged AND written STREQUAL "$CACHE{CMAKE_CUDA_ARCHITECTURES}")
      unset(CMAKE_CUDA_ARCHITECTURES CACHE)
    endif()
  endif()
endfunction()
