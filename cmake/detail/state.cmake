# Reading values that may not be set. Each of these gives an empty text then, so the module is quiet
# under --warn-uninitialized.

# The module's state lives in global properties named _GPUPROBE_*, because its commands are called
# from other directories than the one that found the package.
function(_gpuprobe_state out name)
  get_property(_gpuprobe_value GLOBAL PROPERTY _GPUPROBE_${name})
  if(NOT DEFINED _gpuprobe_value)
    set(_gpuprobe_value "")
  endif()
  set(${out} "${_gpuprobe_value}" PARENT_SCOPE)
endfunction()

# Sets <out> to TRUE the first time that it is called with <name>, and to FALSE from then on.
function(_gpuprobe_first_time out name)
  get_property(done GLOBAL PROPERTY _GPUPROBE_DONE_${name} SET)
  set_property(GLOBAL PROPERTY _GPUPROBE_DONE_${name} TRUE)
  set(${out} TRUE PARENT_SCOPE)
  if(done)
    set(${out} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Takes get_property()'s arguments.
function(_gpuprobe_property out)
  get_property(_gpuprobe_value ${ARGN})
  if(NOT DEFINED _gpuprobe_value)
    set(_gpuprobe_value "")
  endif()
  set(${out} "${_gpuprobe_value}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_variable out _gpuprobe_name)
  set(${out} "" PARENT_SCOPE)
  if(DEFINED ${_gpuprobe_name})
    set(${out} "${${_gpuprobe_name}}" PARENT_SCOPE)
  endif()
endfunction()

function(_gpuprobe_cached out name)
  set(${out} "" PARENT_SCOPE)
  if(DEFINED CACHE{${name}})
    set(${out} "$CACHE{${name}}" PARENT_SCOPE)
  endif()
endfunction()

function(_gpuprobe_environment out name)
  set(${out} "" PARENT_SCOPE)
  if(DEFINED ENV{${name}})
    set(${out} "$ENV{${name}}" PARENT_SCOPE)
  endif()
endfunction()

# Whether -D has set the cache entry <name> since anything else did. CMake keeps no other trace of that
# than the help string.
function(_gpuprobe_given_with_d out name)
  _gpuprobe_property(help CACHE ${name} PROPERTY HELPSTRING)
  set(${out} FALSE PARENT_SCOPE)
  if(help MATCHES "specified on the command line")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()
