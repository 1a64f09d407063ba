# The folder in which compiled tools and compilers' answers are kept for all of a user's build trees.

function(_gpuprobe_default_cache_root out)
  _gpuprobe_environment(home HOME)
  _gpuprobe_environment(base XDG_CACHE_HOME)
  if(CMAKE_HOST_WIN32)
    _gpuprobe_environment(base LOCALAPPDATA)
    cmake_path(SET base NORMALIZE "${base}")
  elseif(NOT IS_ABSOLUTE "${base}" AND IS_DIRECTORY "${home}" AND CMAKE_HOST_APPLE)
    set(base "${home}/Library/Caches")
  elseif(NOT IS_ABSOLUTE "${base}" AND IS_DIRECTORY "${home}")
    set(base "${home}/.cache")
  endif()
  set(${out} OFF PARENT_SCOPE)
  if(IS_ABSOLUTE "${base}")
    set(${out} "${base}/gpuprobe" PARENT_SCOPE)
  endif()
endfunction()

# Makes <folder> if need be, and tells whether this user, and nobody else, can write there. Programs are
# run from it. CMake cannot see a file's owner, and stops at a folder that it cannot make.
function(_gpuprobe_claim_folder out folder)
  if(CMAKE_HOST_WIN32) # A folder inherits the rights of the user's profile.
    execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" ERROR_QUIET)
    set(found "")
    if(IS_DIRECTORY "${folder}")
      set(found "${folder}")
    endif()
  else()
    set(
      script
      [[umask 077; test -d "$1" || mkdir -p "$1"
        test -O "$1" && test -w "$1" && exec find "$1" -prune -type d ! -perm -020 ! -perm -002]]
    )
    execute_process(COMMAND /bin/sh -c "${script}" sh "${folder}" OUTPUT_VARIABLE found ERROR_QUIET)
  endif()
  string(COMPARE NOTEQUAL "${found}" "" claimed)
  set(${out} ${claimed} PARENT_SCOPE)
endfunction()

# Gives the work folder when there is no cache that can be used.
function(_gpuprobe_cache_folder out)
  _gpuprobe_state(folder CACHE_FOLDER)
  if(folder STREQUAL "")
    _gpuprobe_state(folder WORK)
    _gpuprobe_input(root GPUPROBE_CACHE_DIR)
    if(root STREQUAL "")
      _gpuprobe_default_cache_root(root)
    endif()
    if(root)
      get_filename_component(root "${root}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
      _gpuprobe_claim_folder(claimed "${root}/v1")
      if(claimed)
        set(folder "${root}/v1")
      endif()
    endif()
    set_property(GLOBAL PROPERTY _GPUPROBE_CACHE_FOLDER "${folder}")
  endif()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()
