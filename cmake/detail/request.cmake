# What the probe is told. A request is a text of records, "key length\nvalue\n", in which a later record
# overrides an earlier one. src/cmake_probe/cmake_request.cpp reads them.

# Appends a record to the variable <_gpuprobe_into>.
function(_gpuprobe_record _gpuprobe_into _gpuprobe_key _gpuprobe_value)
  string(LENGTH "${_gpuprobe_value}" _gpuprobe_length)
  set(
    ${_gpuprobe_into}
    "${${_gpuprobe_into}}${_gpuprobe_key} ${_gpuprobe_length}\n${_gpuprobe_value}\n"
    PARENT_SCOPE
  )
endfunction()

# Adds a record to the request of every later run.
function(_gpuprobe_amend_request key value)
  set(record "")
  _gpuprobe_record(record ${key} "${value}")
  set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_REQUEST "${record}")
endfunction()

# Gives an input: the variable, else the environment. Like CMake with CUDAARCHS, it remembers the
# environment, because a build tool reruns CMake without it. An empty value there or in -D forgets.
function(_gpuprobe_input out name)
  _gpuprobe_given_with_d(given ${name})
  if(given)
    if("$CACHE{${name}}" STREQUAL "")
      unset(${name} CACHE)
      unset(_GPUPROBE_ENV_${name} CACHE)
    endif()
  endif()
  if(DEFINED ENV{${name}})
    set(_GPUPROBE_ENV_${name} "$ENV{${name}}" CACHE INTERNAL "")
  endif()
  _gpuprobe_variable(value ${name})
  if(value STREQUAL "")
    _gpuprobe_cached(value _GPUPROBE_ENV_${name})
    if(NOT value STREQUAL "" AND NOT DEFINED ENV{${name}})
      set(way "-D${name}=")
      _gpuprobe_property(help CACHE ${name} PROPERTY HELPSTRING)
      # Where the project declares it, an empty one says nothing.
      if(DEFINED CACHE{${name}} AND NOT help MATCHES "^GpuProbe: ")
        set(way "-U_GPUPROBE_ENV_${name}")
      endif()
      _gpuprobe_add_finding(
        note
        "${name} is remembered from an earlier environment; ${way} forgets it"
      )
    endif()
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Shows an input in the cache, for IDEs. Any further arguments are its choices. It stays empty, so that
# the environment still counts.
function(_gpuprobe_declare_input name help)
  _gpuprobe_property(type CACHE ${name} PROPERTY TYPE)
  if(NOT DEFINED ${name} OR type STREQUAL "UNINITIALIZED")
    set(${name} "" CACHE STRING "GpuProbe: ${help}")
    if(ARGC GREATER 2)
      set_property(CACHE ${name} PROPERTY STRINGS ";${ARGN}")
    endif()
  endif()
endfunction()

function(_gpuprobe_declare_inputs)
  # gersemi: off
  _gpuprobe_declare_input(GPUPROBE_TARGETS "GPUs, architectures or profiles to build for, native or portable. Empty is native.")
  _gpuprobe_declare_input(GPUPROBE_FALLBACK "The GPUs to build for when native finds none, or error. Empty is portable.")
  _gpuprobe_declare_input(GPUPROBE_SPECIALIZE "FAMILY gives 100f and ARCH gives 90a, where they exist." OFF FAMILY ARCH)
  _gpuprobe_declare_input(GPUPROBE_FORCE "Replace the lists that the project sets itself." OFF ON)
  _gpuprobe_declare_input(GPUPROBE_RUN_KERNEL "Compile a kernel, and run it on each GPU." OFF ON)
  _gpuprobe_declare_input(GPUPROBE_CPU_FEATURES "Put the CPU's instruction sets in gpu_config.h." OFF ON)
  _gpuprobe_declare_input(GPUPROBE_PREBUILT "Use the prebuilt parts where they fit. OFF compiles all from source." ON OFF)
  _gpuprobe_declare_input(GPUPROBE_BUILD_RUNTIME "Compile the runtime library although a prebuilt one fits." OFF ON)
  _gpuprobe_declare_input(GPUPROBE_TIMEOUT "Seconds allowed to a driver. Empty is 30.")
  _gpuprobe_declare_input(GPUPROBE_CACHE_DIR "The folder for compiled tools and compilers' answers, or OFF.")
  _gpuprobe_declare_input(GPUPROBE_HOST_CXX "The C++ compiler for the probe. Empty is the project's.")
  # gersemi: on
  mark_as_advanced(
    GPUPROBE_PREBUILT
    GPUPROBE_BUILD_RUNTIME
    GPUPROBE_TIMEOUT
    GPUPROBE_CACHE_DIR
    GPUPROBE_HOST_CXX
  )
endfunction()

# Where CMake keeps what it has found out about the compiler of <lang>, from one configure to the next.
function(_gpuprobe_compiler_file out lang)
  set(
    ${out}
    "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMake${lang}Compiler.cmake"
    PARENT_SCOPE
  )
endfunction()

# Whether CMake has compiled with the compiler of <lang>, in this configure or an earlier one. It also
# sets what CMake found then: the version, and a host compiler whose environment may be gone.
function(_gpuprobe_language_is_proven out lang)
  set(${out} TRUE PARENT_SCOPE)
  if(CMAKE_${lang}_COMPILER_LOADED)
    return()
  endif()
  _gpuprobe_variable(named CMAKE_${lang}_COMPILER)
  _gpuprobe_compiler_file(file ${lang})
  include("${file}" OPTIONAL) # CMake deletes it when the compiler fails its test.
  if(NOT CMAKE_${lang}_COMPILER_LOADED OR NOT CMAKE_${lang}_COMPILER STREQUAL named)
    set(${out} FALSE PARENT_SCOPE)
    return()
  endif()
  foreach(name IN ITEMS HOST_COMPILER COMPILER_ID COMPILER_VERSION)
    if(CMAKE_${lang}_${name})
      set(CMAKE_${lang}_${name} "${CMAKE_${lang}_${name}}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# The records about the compilers and libraries.
function(_gpuprobe_toolchain_records out)
  set(records "")
  foreach(lang IN ITEMS CUDA HIP)
    _gpuprobe_language_is_proven(proven ${lang})
    _gpuprobe_record(records ${lang}_ENABLED ${proven})
  endforeach()
  if(DEFINED CMAKE_CUDA_COMPILER_ID AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    _gpuprobe_record(records CUDA_ENABLED_TOOLKIT "${CMAKE_CUDA_COMPILER_VERSION}")
  endif()
  if(DEFINED CACHE{GpuProbe_CUDA_VERSION})
    _gpuprobe_record(records CONFIGURED_BEFORE ON)
  endif()
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    _gpuprobe_use(visual_studio)
    _gpuprobe_ask_visual_studio()
  endif()
  if(DEFINED CMAKE_CXX_COMPILER AND NOT MSVC)
    _gpuprobe_record(records CMAKE_CXX_COMPILER "${CMAKE_CXX_COMPILER}")
  endif()

  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CUDNN|cuDNN|NCCL|TENSORRT|TensorRT|TRT)_[A-Z_]+$")
  # gersemi: off
  list(APPEND names
    CMAKE_CUDA_COMPILER CMAKE_CUDA_COMPILER_ARG1 CMAKE_CUDA_FLAGS CMAKE_CUDA_HOST_COMPILER
    CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT_DIR CMAKE_HIP_COMPILER CMAKE_HIP_COMPILER_ARG1 CMAKE_HIP_FLAGS
    CMAKE_EXE_LINKER_FLAGS CMAKE_TRY_COMPILE_TARGET_TYPE CMAKE_PREFIX_PATH CMAKE_CROSSCOMPILING
    CMAKE_SYSTEM_PROCESSOR CMAKE_SYSROOT CMAKE_FIND_ROOT_PATH)
  # gersemi: on
  foreach(name IN LISTS names)
    if(DEFINED ${name})
      _gpuprobe_record(records ${name} "${${name}}")
    endif()
  endforeach()

  _gpuprobe_state(work WORK)
  _gpuprobe_cache_folder(cache)
  _gpuprobe_record(records WORK_FOLDER "${work}")
  _gpuprobe_record(records CACHE_FOLDER "${cache}")
  set(${out} "${records}" PARENT_SCOPE)
endfunction()

# The folders that a relative path in an input may start from.
function(_gpuprobe_start_folders out)
  # CMake does not say where it was started, but the shell does.
  _gpuprobe_environment(now PWD)
  if(IS_DIRECTORY "${now}" AND NOT DEFINED CACHE{_GPUPROBE_START_FOLDER})
    set(_GPUPROBE_START_FOLDER "${now}" CACHE INTERNAL "")
  endif()
  _gpuprobe_cached(at_first _GPUPROBE_START_FOLDER)
  set(${out} "${CMAKE_SOURCE_DIR};${at_first};${now};${CMAKE_BINARY_DIR}" PARENT_SCOPE)
endfunction()

# Sets up the part of the request that is the same for every run of this configure.
function(_gpuprobe_begin_request)
  if(NOT CMAKE_SYSTEM_LOADED)
    _gpuprobe_use(toolchain)
    _gpuprobe_preview_toolchain()
  endif()
  _gpuprobe_toolchain_records(records)
  foreach(
    name
    IN
    ITEMS TARGETS FALLBACK SPECIALIZE TIMEOUT CPU_FEATURES
  )
    _gpuprobe_input(value GPUPROBE_${name})
    _gpuprobe_record(records GPUPROBE_${name} "${value}")
  endforeach()
  _gpuprobe_input(value TORCH_CUDA_ARCH_LIST)
  _gpuprobe_record(records TORCH_CUDA_ARCH_LIST "${value}")
  _gpuprobe_start_folders(folders)
  _gpuprobe_record(records FOLDERS "${folders}")
  _gpuprobe_state(data DATA)
  _gpuprobe_record(records TEMPLATE "${data}/templates/gpu_config.h.in")
  _gpuprobe_state(injected INJECTED)
  _gpuprobe_record(records INJECTED "${injected}")
  set_property(GLOBAL PROPERTY _GPUPROBE_REQUEST "${records}")

  _gpuprobe_input(force GPUPROBE_FORCE)
  set_property(GLOBAL PROPERTY _GPUPROBE_FORCE "${force}")
  _gpuprobe_note_users_list(CUDA)
  _gpuprobe_note_users_list(HIP)
  if(injected)
    _gpuprobe_use(known_projects)
    _gpuprobe_note_projects_variable()
  endif()
  _gpuprobe_declare_inputs()
endfunction()
