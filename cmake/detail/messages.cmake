# What the user reads. Warnings and errors are collected, and shown by the command that the user called,
# so that they come in one message with a short call stack.

function(_gpuprobe_status text)
  _gpuprobe_state(quiet QUIET)
  if(NOT quiet)
    message(STATUS "GpuProbe: ${text}")
  endif()
endfunction()

# <severity> is note, warning or error. A note or warning is given once for the whole configure.
function(_gpuprobe_add_finding severity text)
  string(MD5 digest "${text}")
  _gpuprobe_first_time(new FINDING_${digest})
  # CMake prints lines that start with a space as they are.
  if(severity STREQUAL "error")
    set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_ERRORS "\n ${text}")
  elseif(new AND severity STREQUAL "warning")
    set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_WARNINGS "\n ${text}")
  elseif(new)
    _gpuprobe_status("${text}")
  endif()
endfunction()

# Gives the errors so far, which _gpuprobe_show_findings() then no longer stops at.
function(_gpuprobe_take_errors out)
  _gpuprobe_state(errors ERRORS)
  set_property(GLOBAL PROPERTY _GPUPROBE_ERRORS "")
  set(${out} "${errors}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_show_findings)
  _gpuprobe_state(warnings WARNINGS)
  set_property(GLOBAL PROPERTY _GPUPROBE_WARNINGS "")
  if(NOT warnings STREQUAL "")
    message(WARNING "GpuProbe:${warnings}")
  endif()
  _gpuprobe_take_errors(errors)
  if(NOT errors STREQUAL "")
    message(FATAL_ERROR "GpuProbe:${errors}")
  endif()
endfunction()

# Stops a public command that comes without a find_package() that has probed the machine.
function(_gpuprobe_need_package command)
  _gpuprobe_state(failure FAILURE)
  _gpuprobe_state(request REQUEST)
  if(NOT failure STREQUAL "")
    message(FATAL_ERROR "${command}: GpuProbe was not found:${failure}")
  elseif(request STREQUAL "")
    message(
      FATAL_ERROR
      "${command}: only GpuProbe's component Libraries was found. Call find_package(GpuProbe) without it first."
    )
  endif()
  # Whoever calls a command has asked for GpuProbe, though another directory has found it.
  _gpuprobe_serve(ignored "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()
