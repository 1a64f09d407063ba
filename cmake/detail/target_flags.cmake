# Architectures that a target gets through compiler flags, past CUDA_ARCHITECTURES. The probe reads the
# flags. Here they are only collected, and those that cannot name an architecture are passed over.

function(_gpuprobe_may_name_architectures out flags)
  set(${out} FALSE PARENT_SCOPE)
  if(flags MATCHES "(sm|compute|lto)_[0-9]|-(arch|gpu-architecture)[= ;](native|all)")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Gives each user of <libraries> the options that they pass on, in its _GPUPROBE_INHERITED.
function(_gpuprobe_hand_down_flags libraries)
  set(groups "")
  foreach(library IN LISTS libraries)
    _gpuprobe_property(options TARGET "${library}" PROPERTY INTERFACE_COMPILE_OPTIONS)
    _gpuprobe_may_name_architectures(named "${options}")
    if(named)
      string(MD5 group "${options}")
      list(APPEND groups ${group})
      list(APPEND libraries_${group} "${library}")
      set(options_${group} "${options}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    _gpuprobe_all_users(passers "${libraries_${group}}" PASSES_ON)
    _gpuprobe_direct_users(users "${libraries_${group}};${passers}" COMPILES_WITH)
    foreach(user IN LISTS users)
      set_property(TARGET ${user} APPEND PROPERTY _GPUPROBE_INHERITED "${options_${group}}")
    endforeach()
  endforeach()
endfunction()

# All flags with which <target> compiles <lang>, if they may name architectures.
function(_gpuprobe_target_flags out target lang)
  _gpuprobe_variable_at(flags ${target} CMAKE_${lang}_FLAGS)
  if(CMAKE_BUILD_TYPE)
    string(TOUPPER "CMAKE_${lang}_FLAGS_${CMAKE_BUILD_TYPE}" name)
    _gpuprobe_variable_at(more ${target} "${name}")
    string(APPEND flags " ${more}")
  endif()
  foreach(property IN ITEMS COMPILE_FLAGS COMPILE_OPTIONS _GPUPROBE_INHERITED)
    _gpuprobe_property(more TARGET ${target} PROPERTY ${property})
    string(APPEND flags ";${more}")
  endforeach()
  _gpuprobe_may_name_architectures(named "${flags}")
  if(NOT named)
    set(flags "")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# The flags of one source, if they may name architectures.
function(_gpuprobe_source_flags out target source)
  set(flags "")
  if(IS_ABSOLUTE "${source}")
    foreach(property IN ITEMS COMPILE_FLAGS COMPILE_OPTIONS)
      _gpuprobe_property(
        more
        SOURCE
        "${source}"
        TARGET_DIRECTORY
        ${target}
        PROPERTY
        ${property}
      )
      string(APPEND flags ";${more}")
    endforeach()
  endif()
  _gpuprobe_may_name_architectures(named "${flags}")
  if(NOT named)
    set(flags "")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# FindCUDA compiles through a script for each object. Gives the flags in the first script of <target>,
# and nothing when it has none.
function(_gpuprobe_find_cuda_flags out target)
  set(${out} "" PARENT_SCOPE)
  _gpuprobe_property(objects TARGET ${target} PROPERTY SOURCES)
  list(FILTER objects INCLUDE REGEX "_generated_[^/]+\\.(o|obj)$")
  foreach(object IN LISTS objects)
    string(REPLACE "/${CMAKE_CFG_INTDIR}/" "/" script "${object}.cmake.pre-gen")
    if(EXISTS "${script}")
      file(READ "${script}" text)
      _gpuprobe_variable(build_type CMAKE_BUILD_TYPE)
      string(TOUPPER "${build_type}" build_type)
      string(REGEX MATCHALL "\nset\\(CUDA_NVCC_FLAGS(_${build_type})? [^\n]*" lines "${text}")
      string(REGEX REPLACE "[\n()]" " " flags "${lines}")
      set(${out} "${flags}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# A regular expression for a flag that names architectures. Its first group is the character before it.
function(_gpuprobe_architecture_flag_pattern out)
  set(
    gencode
    "(gencode|generate-code)[= ;]arch=[a-z0-9_]+,code=(\\[[^]]*\\]|\\\\?\"[^\"]*\"|[a-z0-9_]+)"
  )
  set(
    arch
    "(arch|gpu-architecture|code|gpu-code)[= ;]((sm|compute)_[0-9a-z_,]+|native|all-major|all)"
  )
  set(${out} "(^|[ ;:])--?(${gencode}|${arch})" PARENT_SCOPE)
endfunction()

function(_gpuprobe_drop_architecture_options target)
  _gpuprobe_architecture_flag_pattern(pattern)
  foreach(property IN ITEMS COMPILE_FLAGS COMPILE_OPTIONS)
    _gpuprobe_property(options TARGET ${target} PROPERTY ${property})
    string(REGEX REPLACE "${pattern}" "\\1" kept "${options}")
    if(NOT kept STREQUAL options)
      set_property(TARGET ${target} PROPERTY ${property} "${kept}")
    endif()
  endforeach()
endfunction()
