# The directories that GpuProbe serves. A find below the top serves its own directory and those under it,
# so a project whose dependency uses GpuProbe keeps its own architectures.

function(_gpuprobe_is_served out directory)
  _gpuprobe_state(scopes SCOPES)
  if(CMAKE_SCRIPT_MODE_FILE) # A script has no directories.
    set(directory "${scopes}")
  endif()
  while(NOT directory STREQUAL "" AND NOT directory IN_LIST scopes)
    _gpuprobe_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
  string(COMPARE NOTEQUAL "${directory}" "" served)
  set(${out} ${served} PARENT_SCOPE)
endfunction()

# Only then may the list go into the cache, which every directory reads.
function(_gpuprobe_serves_whole_build out)
  _gpuprobe_is_served(served "${CMAKE_SOURCE_DIR}")
  set(${out} ${served} PARENT_SCOPE)
endfunction()

# Sets <out> to whether <directory> was not served before.
function(_gpuprobe_serve out directory)
  _gpuprobe_is_served(served "${directory}")
  set(${out} FALSE PARENT_SCOPE)
  if(NOT served)
    set(${out} TRUE PARENT_SCOPE)
    set_property(GLOBAL APPEND PROPERTY _GPUPROBE_SCOPES "${directory}")
    if(NOT directory STREQUAL CMAKE_SOURCE_DIR)
      set_property(GLOBAL PROPERTY _GPUPROBE_SERVED_A_PART TRUE)
    endif()
  endif()
endfunction()

# A directory with neither targets nor a project() of its own only fetches or finds things for its parent.
function(_gpuprobe_directory_behind out directory)
  while(NOT directory STREQUAL CMAKE_SOURCE_DIR)
    get_directory_property(project DIRECTORY "${directory}" DEFINITION PROJECT_SOURCE_DIR)
    _gpuprobe_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
    list(FILTER targets EXCLUDE REGEX "^gpuprobe_")
    if(project STREQUAL directory OR NOT targets STREQUAL "")
      break()
    endif()
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
  set(${out} "${directory}" PARENT_SCOPE)
endfunction()

# Runs at the end of the configure.
function(_gpuprobe_served_targets out)
  _gpuprobe_state(scopes SCOPES)
  set(all "")
  foreach(scope IN LISTS scopes)
    _gpuprobe_directory_behind(scope "${scope}")
    _gpuprobe_serve(ignored "${scope}")
    _gpuprobe_compiled_targets(targets "${scope}")
    list(APPEND all ${targets})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# Whether <target> has its <list> only because the variable with the plan has not reached its directory,
# as after a find inside a function.
function(_gpuprobe_missed_the_plan out target lang list)
  _gpuprobe_state(in_part SERVED_A_PART)
  set(${out} FALSE PARENT_SCOPE)
  if(in_part)
    _gpuprobe_variable_at(seen ${target} CMAKE_${lang}_ARCHITECTURES)
    _gpuprobe_state(unchosen ${lang}_UNCHOSEN)
    _gpuprobe_state(request ${lang}_REQUEST)
    _gpuprobe_cached(cached CMAKE_${lang}_ARCHITECTURES)
    if(
      list STREQUAL seen
      AND (list STREQUAL unchosen OR (list STREQUAL cached AND request STREQUAL ""))
    )
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# A parent links relocatable device code for its own architectures, so a library that it uses needs those too.
function(_gpuprobe_keep_parents_device_links targets)
  _gpuprobe_serves_whole_build(whole)
  if(whole)
    return()
  endif()
  foreach(target IN LISTS targets)
    get_property(separable TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION)
    get_property(type TARGET ${target} PROPERTY TYPE)
    _gpuprobe_property(list TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    _gpuprobe_missed_the_plan(missed ${target} CUDA "${list}")
    if(missed)
      set(list "$CACHE{GpuProbe_CUDA_ARCHITECTURES}")
    endif()
    if(
      NOT separable
      OR NOT type MATCHES "STATIC|OBJECT"
      OR NOT list STREQUAL "$CACHE{GpuProbe_CUDA_ARCHITECTURES}"
    )
      continue()
    endif()
    _gpuprobe_all_users(users ${target})
    list(REMOVE_ITEM users ${targets})
    foreach(user IN LISTS users)
      _gpuprobe_property(theirs TARGET ${user} PROPERTY CUDA_ARCHITECTURES)
      list(FILTER theirs INCLUDE REGEX "^[0-9]")
      list(APPEND list ${theirs})
    endforeach()
    list(REMOVE_DUPLICATES list)
    set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${list}")
  endforeach()
endfunction()

# CMake sets the watched variable when it has enabled CUDA. It caches no default if it saw our variable,
# and the other directories would have no list at all.
function(_gpuprobe_leave_default_for_others watched access)
  if(access STREQUAL "MODIFIED_ACCESS" AND NOT DEFINED CACHE{CMAKE_CUDA_ARCHITECTURES})
    _gpuprobe_state(default COMPILERS_DEFAULT)
    set(CMAKE_CUDA_ARCHITECTURES "${default}" CACHE STRING "CUDA architectures")
  endif()
endfunction()
