# Whose list stands in CMAKE_<LANG>_ARCHITECTURES: the user's, the project's, CMake's or ours.
#
# A cache entry is ours while it has our help string and the value that we last wrote; -D resets the
# first and ccmake changes the second. What the user asked for in its place, such as `native`, is kept
# beside it.

function(_gpuprobe_help_string out)
  set(
    ${out}
    "Chosen by GpuProbe. Name GPUs in GPUPROBE_TARGETS, or set this variable to overrule the choice."
    PARENT_SCOPE
  )
endfunction()

# Whether a normal variable hides the cache entry, even with the same value.
function(_gpuprobe_is_shadowed out name)
  set(${out} FALSE PARENT_SCOPE)
  if(DEFINED CACHE{${name}})
    set(cached "$CACHE{${name}}")
    set_property(CACHE ${name} PROPERTY VALUE "_gpuprobe_mark")
    if(NOT "${${name}}" STREQUAL "_gpuprobe_mark")
      set(${out} TRUE PARENT_SCOPE)
    endif()
    set_property(CACHE ${name} PROPERTY VALUE "${cached}")
  elseif(DEFINED ${name})
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

function(_gpuprobe_cache_entry_is_ours out lang)
  _gpuprobe_help_string(our_help)
  _gpuprobe_property(help CACHE CMAKE_${lang}_ARCHITECTURES PROPERTY HELPSTRING)
  _gpuprobe_cached(cached CMAKE_${lang}_ARCHITECTURES)
  _gpuprobe_cached(written _GPUPROBE_${lang}_WRITTEN)
  set(${out} FALSE PARENT_SCOPE)
  if(help STREQUAL our_help AND cached STREQUAL written)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Whether the plan takes the place of a <list> that the project has set. Under Inject.cmake, a project's
# own `native` is the guess that the user came to replace.
function(_gpuprobe_replaces_projects_list out list)
  _gpuprobe_state(injected INJECTED)
  _gpuprobe_state(force FORCE)
  set(${out} FALSE PARENT_SCOPE)
  if(force OR (injected AND list STREQUAL "native"))
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Sets `value` and `origin` in the caller to the user's list in the cache, and `is_cmakes` if it may be
# no more than CMake's default.
function(_gpuprobe_users_cached_list lang)
  set(name CMAKE_${lang}_ARCHITECTURES)
  _gpuprobe_cached(value ${name})
  _gpuprobe_cached(left_by_project _GPUPROBE_${lang}_LEFT_BY_PROJECT)
  _gpuprobe_cached(earlier _GPUPROBE_${lang}_REQUEST)
  _gpuprobe_property(help CACHE ${name} PROPERTY HELPSTRING)
  _gpuprobe_given_with_d(given ${name})
  _gpuprobe_cache_entry_is_ours(ours ${lang})
  _gpuprobe_replaces_projects_list(replace "${value}")
  _gpuprobe_environment(from_environment ${lang}ARCHS)
  _gpuprobe_variable(flags CMAKE_${lang}_FLAGS)
  # CMake may have enabled the language in an earlier configure, before the project used GpuProbe.
  _gpuprobe_compiler_file(compiler_file ${lang})
  set(enabled FALSE)
  if(
    CMAKE_${lang}_COMPILER_LOADED
    OR (EXISTS "${compiler_file}" AND NOT DEFINED CACHE{GpuProbe_${lang}_ARCHITECTURES})
  )
    set(enabled TRUE)
  endif()

  if(given OR value STREQUAL "")
    unset(_GPUPROBE_${lang}_LEFT_BY_PROJECT CACHE)
  elseif(ours OR value STREQUAL left_by_project)
    set(value "${earlier}")
    _gpuprobe_cached(origin _GPUPROBE_${lang}_ORIGIN)
    if(NOT origin STREQUAL name AND DEFINED ENV{${lang}ARCHS})
      set(value "")
    endif()
  elseif(help STREQUAL "${lang} architectures" AND enabled)
    # CMake writes its default, CUDAARCHS and an -arch flag under the same help string.
    if(value STREQUAL from_environment)
      set(origin ${lang}ARCHS)
    elseif(NOT flags MATCHES "-arch|-gencode|-generate-code")
      set(is_cmakes TRUE PARENT_SCOPE)
    endif()
  elseif(replace AND NOT value STREQUAL earlier)
    set(value "")
  endif()
  set(value "${value}" PARENT_SCOPE)
  set(origin "${origin}" PARENT_SCOPE)
endfunction()

# A normal variable is the project's, unless the user's toolchain file has set it.
function(_gpuprobe_toolchain_file_sets out name)
  set(${out} FALSE PARENT_SCOPE)
  _gpuprobe_variable(file CMAKE_TOOLCHAIN_FILE)
  if(EXISTS "${file}")
    file(READ "${file}" text)
    if(text MATCHES "${name}")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Adds to the request the user's own list for <lang>, if there is one.
function(_gpuprobe_note_users_list lang)
  set(name CMAKE_${lang}_ARCHITECTURES)
  if(NOT DEFINED ${name} AND NOT DEFINED ENV{${lang}ARCHS})
    return()
  endif()
  _gpuprobe_is_shadowed(shadowed ${name})
  _gpuprobe_variable(value ${name})
  _gpuprobe_state(injected INJECTED)
  _gpuprobe_replaces_projects_list(replace "${value}")
  _gpuprobe_toolchain_file_sets(from_toolchain ${name})
  set(origin ${name})
  set(is_cmakes FALSE)
  set(stays FALSE)
  if(NOT shadowed OR value STREQUAL "")
    _gpuprobe_users_cached_list(${lang})
  elseif(replace AND (value STREQUAL "native" OR NOT from_toolchain))
    _gpuprobe_users_cached_list(${lang})
  elseif(injected AND NOT from_toolchain)
    # No -D reaches it, so the end of the configure holds it against the plan.
    set(stays TRUE)
    _gpuprobe_users_cached_list(${lang})
  endif()
  if(value STREQUAL "")
    _gpuprobe_environment(value ${lang}ARCHS)
    set(origin ${lang}ARCHS)
  endif()

  _gpuprobe_amend_request(${lang}_LIST "${value}")
  _gpuprobe_amend_request(${lang}_LIST_VARIABLE "${origin}")
  _gpuprobe_amend_request(${lang}_LIST_IS_CMAKES ${is_cmakes})
  set_property(GLOBAL PROPERTY _GPUPROBE_${lang}_REQUEST "${value}")
  set_property(GLOBAL PROPERTY _GPUPROBE_${lang}_ORIGIN "${origin}")
  set_property(GLOBAL PROPERTY _GPUPROBE_${lang}_SHADOWED ${shadowed})
  set_property(GLOBAL PROPERTY _GPUPROBE_${lang}_PROJECTS_LIST_STAYS ${stays})
endfunction()

# Runs at the end. A list that the project has forced into the cache must not pass for the user's next time.
function(_gpuprobe_note_projects_cached_list lang)
  _gpuprobe_cached(now CMAKE_${lang}_ARCHITECTURES)
  _gpuprobe_state(ours ${lang}_LEFT_IN_CACHE)
  if(NOT now STREQUAL ours)
    set(_GPUPROBE_${lang}_LEFT_BY_PROJECT "${now}" CACHE INTERNAL "")
  endif()
endfunction()
