# Compiles the probe or the helper. try_compile() cannot: it does not work before project(), and it
# builds for the target, not for this machine.

# One for each core. Each reads the standard headers anew, so beyond four they pay only on cores of their
# own, and beyond eight hardly at all.
function(_gpuprobe_count_tool_units out)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES NUMBER_OF_PHYSICAL_CORES)
  list(POP_FRONT cores logical physical)
  _gpuprobe_environment(count CMAKE_BUILD_PARALLEL_LEVEL)
  if(count MATCHES "^[1-9][0-9]*$")
    # The user knows best, as in a container that may use few of the cores that it sees.
  elseif(logical MATCHES "^[1-4]$")
    set(count ${logical})
  elseif(physical GREATER 4)
    set(count ${physical})
  else()
    set(count 4)
  endif()
  if(count GREATER 8)
    set(count 8)
  endif()
  set(${out} ${count} PARENT_SCOPE)
endfunction()

# Writes units with about equally many bytes of source, and gives their names. Neighbours stay together,
# because they use the same templates.
function(_gpuprobe_write_tool_units out name folder)
  _gpuprobe_state(data DATA)
  _gpuprobe_tool_files(sources ${name})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  _gpuprobe_count_tool_units(count)
  set(total 0)
  set(starts "")
  foreach(source IN LISTS sources)
    list(APPEND starts ${total})
    file(SIZE "${data}/src/${source}" size)
    math(EXPR total "${total} + ${size}")
  endforeach()
  set(units "")
  foreach(source start IN ZIP_LISTS sources starts)
    math(EXPR number "1 + ${start} * ${count} / ${total}")
    list(APPEND files_of_${name}${number} ${source})
    list(APPEND units ${name}${number})
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    _gpuprobe_write_unit("${folder}/${unit}.cpp" "${files_of_${unit}}")
  endforeach()
  set(${out} "${units}" PARENT_SCOPE)
endfunction()

# execute_process() starts its commands together, which is the only parallelism that CMake offers.
function(_gpuprobe_compile_directly compiler folder program units)
  _gpuprobe_state(data DATA)
  _gpuprobe_state(include INCLUDE)
  set(flags -std=c++17 -O0 -w -pipe) # The tools mostly wait, so optimising would only cost time.
  set(link_flags "")
  if(CMAKE_HOST_WIN32)
    list(APPEND flags -Wa,-mbig-obj)
    set(link_flags -static -lshell32)
  elseif(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    set(link_flags -s -ldl)
  endif()
  list(APPEND flags "-I${data}/src" "-I${include}")
  set(commands "")
  foreach(unit IN LISTS units)
    list(
      APPEND commands
      COMMAND
      "${compiler}"
      ${flags}
      -c
      ${unit}.cpp
      -o
      ${unit}.o
    )
  endforeach()
  list(TRANSFORM units APPEND .o OUTPUT_VARIABLE objects)
  execute_process(
    ${commands}
    WORKING_DIRECTORY "${folder}"
    RESULTS_VARIABLE results
    OUTPUT_VARIABLE log
    ERROR_VARIABLE log
  )
  if(results MATCHES "^[0;]+$")
    execute_process(
      COMMAND "${compiler}" ${objects} ${link_flags} -o "draft-${program}"
      WORKING_DIRECTORY "${folder}"
      RESULT_VARIABLE results
      OUTPUT_VARIABLE log
      ERROR_VARIABLE log
    )
  endif()
  foreach(object IN LISTS objects)
    file(REMOVE "${folder}/${object}")
  endforeach()
  file(WRITE "${folder}/build.log" "${compiler} ${flags}\nStatus: ${results}\n${log}")
  if(results STREQUAL "0")
    file(RENAME "${folder}/draft-${program}" "${folder}/${program}" RESULT ignored)
  endif()
endfunction()

# For MSVC, and for a generator such as Visual Studio that finds the compiler by itself.
function(_gpuprobe_compile_with_cmake compiler folder program units)
  _gpuprobe_state(data DATA)
  _gpuprobe_state(include INCLUDE)
  set(arguments -G "${CMAKE_GENERATOR}")
  if(CMAKE_MAKE_PROGRAM AND NOT CMAKE_GENERATOR MATCHES "Visual Studio|Xcode")
    list(APPEND arguments "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
  endif()
  if(NOT compiler STREQUAL "" AND NOT CMAKE_GENERATOR MATCHES "Visual Studio")
    list(APPEND arguments "-DCMAKE_CXX_COMPILER=${compiler}")
  endif()
  set(host_only --unset=CMAKE_TOOLCHAIN_FILE --unset=CXX --unset=CXXFLAGS --unset=LDFLAGS)
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" -E env ${host_only} "${CMAKE_COMMAND}" ${arguments} -S
      "${data}/templates/host_tool" -B "${folder}/build" "-DFOLDER=${folder}" "-DUNITS=${units}"
      "-DINCLUDES=${data}/src;${include}"
    RESULT_VARIABLE result
    OUTPUT_VARIABLE log
    ERROR_VARIABLE log
  )
  set(build_log "")
  if(result STREQUAL "0")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" --build "${folder}/build" --parallel
      RESULT_VARIABLE result
      OUTPUT_VARIABLE build_log
      ERROR_VARIABLE build_log
    )
  endif()
  file(WRITE "${folder}/build.log" "${log}${build_log}")
  if(result STREQUAL "0")
    get_filename_component(extension "${program}" LAST_EXT)
    file(RENAME "${folder}/draft${extension}" "${folder}/${program}")
  endif()
endfunction()

# Leaves <folder>/<program> if it succeeds, and <folder>/build.log in any case.
function(_gpuprobe_compile_tool name compiler folder program)
  _gpuprobe_write_tool_units(units ${name} "${folder}")
  string(TOLOWER "${compiler}" lowered)
  if(compiler STREQUAL "" OR lowered MATCHES "(/cl|clang-cl|icx)\\.exe$")
    _gpuprobe_compile_with_cmake("${compiler}" "${folder}" "${program}" "${units}")
  else()
    _gpuprobe_compile_directly("${compiler}" "${folder}" "${program}" "${units}")
  endif()
endfunction()
