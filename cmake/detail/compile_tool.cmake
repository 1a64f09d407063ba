# Compiles the probe or the helper. try_compile() cannot: it does not work before project(), and it
# builds for the target, not for this machine.

# Gives nothing for a compiler that does not take GCC's options.
function(_gpuprobe_find_host_compiler out)
  _gpuprobe_variable(named GPUPROBE_HOST_CXX)
  _gpuprobe_environment(named_outside GPUPROBE_HOST_CXX)
  set(candidates "${named}" "${named_outside}")
  _gpuprobe_state(has_toolchain_file HAS_TOOLCHAIN_FILE)
  if(NOT CMAKE_CROSSCOMPILING AND NOT has_toolchain_file)
    _gpuprobe_variable(projects CMAKE_CXX_COMPILER)
    _gpuprobe_environment(users CXX)
    list(APPEND candidates "${projects}")
    if(EXISTS "${users}" OR NOT users MATCHES " ") # Otherwise it has a launcher or flags.
      list(APPEND candidates "${users}")
    endif()
  endif()
  list(REMOVE_ITEM candidates "")
  if(NOT CMAKE_HOST_WIN32)
    list(APPEND candidates c++ g++ clang++)
  endif()
  if(IS_ABSOLUTE "${named}")
    set(_gpuprobe_cxx "${named}")
  elseif(candidates)
    find_program(_gpuprobe_cxx NAMES ${candidates} NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  endif()
  if(NOT _gpuprobe_cxx OR _gpuprobe_cxx MATCHES "(/cl|clang-cl|icx)\\.exe$")
    set(_gpuprobe_cxx "")
  endif()
  set(${out} "${_gpuprobe_cxx}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_tool_sources out name)
  set(system posix)
  if(CMAKE_HOST_WIN32)
    set(system windows)
  endif()
  _gpuprobe_sources(sources ${system} ${name})
  set(${out} "${sources}" PARENT_SCOPE)
endfunction()

# Writes a unit for each core, and gives their names. Each reads the standard headers anew, so more than
# four do not pay.
function(_gpuprobe_write_tool_units out name folder)
  _gpuprobe_tool_sources(sources ${name})
  cmake_host_system_information(RESULT count QUERY NUMBER_OF_LOGICAL_CORES)
  if(NOT count MATCHES "^[1-3]$")
    set(count 4)
  endif()
  list(LENGTH sources length)
  math(EXPR share "(${length} + ${count} - 1) / ${count}")
  set(units "")
  foreach(i RANGE 1 ${count})
    math(EXPR first "(${i} - 1) * ${share}")
    list(SUBLIST sources ${first} ${share} files)
    _gpuprobe_write_unit("${folder}/${name}${i}.cpp" "${files}")
    list(APPEND units ${name}${i})
  endforeach()
  set(${out} "${units}" PARENT_SCOPE)
endfunction()

# execute_process() starts its commands together, which is the only parallelism that CMake offers.
function(_gpuprobe_compile_directly compiler folder program units)
  _gpuprobe_state(data DATA)
  _gpuprobe_state(include INCLUDE)
  set(
    flags
    -std=c++17
    -O0
    -w
    -pipe
    -fno-rtti
    -fno-stack-protector
  )
  set(link_flags "")
  if(CMAKE_HOST_WIN32)
    list(APPEND flags -Wa,-mbig-obj)
    set(link_flags -static -lshell32)
  elseif(CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
    # These save a fifth of the compiler's time.
    list(APPEND flags -fno-pie -fomit-frame-pointer --param=ggc-min-heapsize=500000)
    set(link_flags -no-pie -s -ldl)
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
function(_gpuprobe_compile_with_cmake folder program units)
  _gpuprobe_state(data DATA)
  _gpuprobe_state(include INCLUDE)
  set(arguments -G "${CMAKE_GENERATOR}")
  if(CMAKE_MAKE_PROGRAM AND NOT CMAKE_GENERATOR MATCHES "Visual Studio|Xcode")
    list(APPEND arguments "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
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
  if(compiler STREQUAL "")
    _gpuprobe_compile_with_cmake("${folder}" "${program}" "${units}")
  else()
    _gpuprobe_compile_directly("${compiler}" "${folder}" "${program}" "${units}")
  endif()
endfunction()
