# How the chosen list gets into CMAKE_<LANG>_ARCHITECTURES.

# While it enables CUDA, and only then, CMake 3.24 refuses `a`, and up to 3.31.7 and 4.0.1 `f`.
function(_gpuprobe_acceptable_list out list)
  set(${out} "${list}" PARENT_SCOPE)
  if(CMAKE_VERSION VERSION_LESS 3.24)
    return()
  elseif(CMAKE_VERSION VERSION_LESS 3.25)
    set(refused "[af]")
  elseif(CMAKE_VERSION VERSION_LESS 3.31.8 OR CMAKE_VERSION MATCHES "^4\\.0\\.[01]($|-)")
    set(refused "f")
  else()
    return()
  endif()
  string(REGEX REPLACE "([0-9])${refused}" "\\1" list "${list}")
  list(REMOVE_DUPLICATES list)
  set(${out} "${list}" PARENT_SCOPE)
endfunction()

# CMake sets the watched variable once that check is over, in the scope that enables CUDA.
function(_gpuprobe_restore_suffixes watched access)
  _gpuprobe_variable(list CMAKE_CUDA_ARCHITECTURES)
  _gpuprobe_cached(written _GPUPROBE_CUDA_WRITTEN)
  if(access STREQUAL "MODIFIED_ACCESS" AND list STREQUAL written)
    set(CMAKE_CUDA_ARCHITECTURES "$CACHE{GpuProbe_CUDA_ARCHITECTURES}" PARENT_SCOPE)
  endif()
endfunction()

# For GPUPROBE_FORCE. CMake sets the watched variable before it tries the list, in the scope that enables
# CUDA, and would stop at a project's list that the compiler rejects.
function(_gpuprobe_force_list_into_language watched access)
  if(access STREQUAL "MODIFIED_ACCESS")
    _gpuprobe_acceptable_list(list "$CACHE{GpuProbe_CUDA_ARCHITECTURES}")
    set(CMAKE_CUDA_ARCHITECTURES "${list}" PARENT_SCOPE)
  endif()
endfunction()

# Writes <list> into the cache, unless a list of the user's waits there behind a normal variable.
function(_gpuprobe_cache_list lang list)
  set(name CMAKE_${lang}_ARCHITECTURES)
  _gpuprobe_state(shadowed ${lang}_SHADOWED)
  _gpuprobe_cached(cached ${name})
  _gpuprobe_cached(written _GPUPROBE_${lang}_WRITTEN)
  _gpuprobe_serves_whole_build(whole)
  if(whole AND (NOT shadowed OR cached STREQUAL "" OR cached STREQUAL written))
    set(
      help
      "Chosen by GpuProbe. Name GPUs in GPUPROBE_TARGETS, or set this variable to overrule the choice."
    )
    set(${name} "${list}" CACHE STRING "${help}" FORCE)
  endif()
  set(_GPUPROBE_${lang}_WRITTEN "${list}" CACHE INTERNAL "")
endfunction()

# Keeps what the user asked for, for when the cache entry no longer says it.
function(_gpuprobe_remember_request lang)
  _gpuprobe_state(request ${lang}_REQUEST)
  _gpuprobe_state(origin ${lang}_ORIGIN)
  _gpuprobe_state(shadowed ${lang}_SHADOWED)
  # A normal variable is set again at every configure, and CMake's default was never a request.
  if(shadowed OR NOT (_gp_${lang}_source STREQUAL "own_list" OR _gp_${lang}_expands_word))
    set(request "")
  endif()
  set(_GPUPROBE_${lang}_REQUEST "${request}" CACHE INTERNAL "")
  set(_GPUPROBE_${lang}_ORIGIN "${origin}" CACHE INTERNAL "")
  _gpuprobe_state(preset ${lang}_PRESET)
  set(_GPUPROBE_${lang}_PRESET "${preset}" CACHE INTERNAL "")
endfunction()

# Publishes the answer's list. Sets <out> to what a normal variable must hold in the user's scope, or to
# nothing when the cache entry will do.
function(_gpuprobe_publish_list out lang)
  set(${out} "" PARENT_SCOPE)
  set(name CMAKE_${lang}_ARCHITECTURES)
  set(list "${_gp_${lang}_value}")
  _gpuprobe_state(standing_aside ${lang}_STANDING_ASIDE)
  if(standing_aside)
    set(list "")
  endif()
  set(GpuProbe_${lang}_ARCHITECTURES "${list}" CACHE INTERNAL "")
  set(acceptable "${list}")
  if(lang STREQUAL "CUDA")
    _gpuprobe_acceptable_list(acceptable "${list}")
  endif()
  _gpuprobe_remember_request(${lang})
  _gpuprobe_variable(seen ${name})
  set(is_there FALSE)
  if(list STREQUAL "" OR (_gp_${lang}_source STREQUAL "own_list" AND acceptable STREQUAL seen))
    set(is_there TRUE)
  else()
    _gpuprobe_cache_list(${lang} "${acceptable}")
  endif()
  _gpuprobe_state(stays ${lang}_PROJECTS_LIST_STAYS)
  if(is_there OR stays)
    return()
  endif()

  if(CMAKE_${lang}_COMPILER_LOADED AND NOT acceptable STREQUAL list)
    set(${out} "${list}" PARENT_SCOPE)
    _gpuprobe_supersede(${lang} "${acceptable}")
  elseif(NOT acceptable STREQUAL "${${name}}")
    set(${out} "${acceptable}" PARENT_SCOPE)
  endif()
  if(NOT CMAKE_${lang}_COMPILER_LOADED AND NOT acceptable STREQUAL list)
    variable_watch(CMAKE_CUDA_INFORMATION_LOADED _gpuprobe_restore_suffixes)
  endif()
endfunction()

# Publishes the answer's lists for the given languages, and sets the normal variables that this needs in
# the caller's caller. A macro for that reason.
macro(_gpuprobe_publish_lists)
  foreach(lang IN ITEMS ${ARGV})
    _gpuprobe_publish_list(override ${lang})
    if(NOT override STREQUAL "")
      set(CMAKE_${lang}_ARCHITECTURES "${override}" PARENT_SCOPE)
    endif()
  endforeach()
endmacro()

# Targets that were created with <list> are given the final one at the end of the configure.
function(_gpuprobe_supersede lang list)
  string(REPLACE ";" "," key "${list}")
  set_property(GLOBAL APPEND PROPERTY _GPUPROBE_${lang}_SUPERSEDED "${key}")
endfunction()

# A target that is given <list> leaves the other GPUs out on purpose. <specialized> is for the same GPUs.
function(_gpuprobe_note_list_for_some_gpus list specialized)
  string(REPLACE ";" "," key "${list}")
  set_property(GLOBAL PROPERTY "_GPUPROBE_SPECIALIZED_${key}" "${specialized}")
  set_property(GLOBAL APPEND PROPERTY _GPUPROBE_LISTS_FOR_SOME_GPUS "${key}")
endfunction()

function(_gpuprobe_list_is_among out list state)
  string(REPLACE ";" "," key "${list}")
  _gpuprobe_state(keys ${state})
  set(${out} FALSE PARENT_SCOPE)
  if(NOT key STREQUAL "" AND key IN_LIST keys)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The targets under <directory> so far copied a list that nobody chose: CMake's default, or an earlier
# plan. One that is given the same list later has chosen it.
function(_gpuprobe_replace_unchosen directory list)
  _gpuprobe_state(default CUDA_UNCHOSEN)
  if(default STREQUAL "" OR list STREQUAL "" OR default STREQUAL list)
    return()
  endif()
  _gpuprobe_compiled_targets(targets "${directory}")
  foreach(target IN LISTS targets)
    _gpuprobe_property(own TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    if(own STREQUAL default)
      set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${list}")
    endif()
  endforeach()
endfunction()
