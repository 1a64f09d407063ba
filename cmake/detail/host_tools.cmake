# The two programs that run on the build machine: the probe, at every configure, and the helper, for
# what only some projects ask. The first that runs here is taken, of the package's prebuilt one, the build
# tree's, the user's cache's and a newly compiled one.

# Gives the next candidate for `probe` or `helper`, the last one having failed to run; nothing when
# there is none left.
function(_gpuprobe_next_tool out name)
  set(program gpuprobe-${name})
  if(CMAKE_HOST_WIN32)
    string(APPEND program .exe)
  endif()
  _gpuprobe_state(prebuilt PREBUILT_TOOLS)
  _gpuprobe_variable(wanted GPUPROBE_PREBUILT)
  if(NOT wanted STREQUAL "" AND NOT wanted)
    set(prebuilt "")
  endif()
  set(path "")
  foreach(source IN ITEMS package copy compiler)
    _gpuprobe_first_time(untried ${name}_FROM_${source})
    if(NOT untried OR (source STREQUAL "package" AND prebuilt STREQUAL ""))
      continue()
    elseif(source STREQUAL "package")
      set(path "${prebuilt}/${program}")
    else()
      _gpuprobe_use(modules tool_cache tool_inputs)
      string(COMPARE EQUAL ${source} compiler afresh)
      _gpuprobe_tool_from_source(path ${name} ${program} ${afresh})
    endif()
    break()
  endforeach()
  set_property(GLOBAL PROPERTY _GPUPROBE_TOOL_${name} "${path}")
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# Runs a tool, and sets `result` and `log`. A tool first prints its name, which shows that it runs here.
# Gives its path; nothing, with an error among the findings, if no candidate runs.
function(_gpuprobe_run_tool out name argument)
  _gpuprobe_state(path TOOL_${name})
  if(path STREQUAL "")
    _gpuprobe_next_tool(path ${name})
  endif()
  set(result "")
  set(log "")
  while(NOT path STREQUAL "")
    execute_process(
      COMMAND "${path}" "${argument}"
      RESULT_VARIABLE result
      OUTPUT_VARIABLE greeting
      ERROR_VARIABLE log
    )
    if(greeting MATCHES "^gpuprobe-${name}")
      break()
    endif()
    _gpuprobe_next_tool(path ${name})
  endwhile()
  _gpuprobe_state(errors ERRORS)
  if(path STREQUAL "" AND errors STREQUAL "")
    _gpuprobe_add_finding(
      error
      "[probe-failed] the ${name} does not run here (${result}), so nothing is known about the GPUs.\n ${log}"
    )
  endif()
  set(${out} "${path}" PARENT_SCOPE)
  set(result "${result}" PARENT_SCOPE)
  set(log "${log}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_find_helper out)
  _gpuprobe_state(helper TOOL_helper)
  if(helper STREQUAL "")
    _gpuprobe_run_tool(helper helper name)
  endif()
  set(${out} "${helper}" PARENT_SCOPE)
endfunction()

# For a command that cannot do without the helper.
function(_gpuprobe_need_helper out)
  _gpuprobe_find_helper(helper)
  _gpuprobe_show_findings()
  set(${out} "${helper}" PARENT_SCOPE)
endfunction()
