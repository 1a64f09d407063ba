#[=[
gpuprobe_add_test(NAME <name> COMMAND <target-or-program> [<arg>...]
                  [GPUS <n>] [PERCENT <1-100>] [WORKING_DIRECTORY <dir>]
                  [CONFIGURATIONS <config>...] [COMMAND_EXPAND_LISTS])

Like add_test(), for a test that needs GPUS GPUs (default 1) and PERCENT of each (default 100). It
is skipped when too few GPUs fit the build at test time, and `ctest -j` spreads such tests over the
GPUs that are there then.
#]=]
function(gpuprobe_add_test)
  cmake_parse_arguments(
    PARSE_ARGV 0
    arg
    "COMMAND_EXPAND_LISTS"
    "NAME;GPUS;PERCENT;WORKING_DIRECTORY"
    "COMMAND;CONFIGURATIONS"
  )
  if(NOT DEFINED arg_GPUS)
    set(arg_GPUS 1)
  endif()
  if(NOT DEFINED arg_PERCENT)
    set(arg_PERCENT 100)
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  if(
    NOT DEFINED arg_NAME
    OR NOT DEFINED arg_COMMAND
    OR DEFINED arg_UNPARSED_ARGUMENTS
    OR NOT arg_GPUS MATCHES "^[1-9][0-9]?$"
    OR NOT arg_PERCENT MATCHES "^([1-9][0-9]?|100)$"
  )
    message(
      FATAL_ERROR
      "gpuprobe_add_test: cannot use \"${ARGN}\". Write: gpuprobe_add_test(NAME <name> COMMAND <command>... [GPUS <1-99>] [PERCENT <1-100>])"
    )
  endif()

  _gpuprobe_need_package(gpuprobe_add_test)

  # Each argument is passed on by its ARGV<n>, because a list would drop, split or merge some.
  set(command "")
  set(arguments "")
  set(options "")
  set(keyword "")
  math(EXPR last "${ARGC} - 1")
  foreach(i RANGE ${last})
    if("${ARGV${i}}" MATCHES "^(NAME|COMMAND|GPUS|PERCENT|WORKING_DIRECTORY)$")
      set(keyword "${ARGV${i}}")
    elseif("${ARGV${i}}" MATCHES "^(CONFIGURATIONS|COMMAND_EXPAND_LISTS)$")
      set(keyword "${ARGV${i}}")
      list(APPEND options "${keyword}")
    elseif(keyword STREQUAL "CONFIGURATIONS")
      list(APPEND options "${ARGV${i}}")
    elseif(keyword STREQUAL "COMMAND" AND command STREQUAL "")
      set(command "${ARGV${i}}")
    elseif(keyword STREQUAL "COMMAND")
      string(APPEND arguments " \"\${ARGV${i}}\"")
    endif()
  endforeach()

  string(REGEX REPLACE "^\\$<TARGET_FILE:([^$>]+)>$" "\\1" program "${command}")
  set(emulator "")
  _gpuprobe_literal(folder "${CMAKE_BINARY_DIR}/gpuprobe")
  if(program MATCHES "^[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*$")
    set_property(GLOBAL APPEND PROPERTY _GPUPROBE_TEST_PROGRAMS ${program})
    _gpuprobe_variable(emulator CMAKE_CROSSCOMPILING_EMULATOR)
    if(TARGET ${program})
      _gpuprobe_property(emulator TARGET ${program} PROPERTY CROSSCOMPILING_EMULATOR)
    endif()
    # As with add_test(), the target may be made later.
    set(type "$<$<TARGET_EXISTS:${program}>:$<TARGET_PROPERTY:${program},TYPE>>")
    set(built "$<STREQUAL:${type},EXECUTABLE>")
    string(APPEND folder "$<${built}:$<TARGET_PROPERTY:${program},_GPUPROBE_TEST_SUBFOLDER>>")
    set(command "$<${built}:$<TARGET_FILE:${program}>>$<$<NOT:${built}>:${command}>")
  endif()
  _gpuprobe_test_launcher(launcher)
  if(NOT CMAKE_CROSSCOMPILING)
    set(emulator "")
  endif()

  cmake_language(
    EVAL CODE
      "add_test(NAME \"\${arg_NAME}\" WORKING_DIRECTORY \"\${arg_WORKING_DIRECTORY}\"
       COMMAND \"\${launcher}\" launch \"\${folder}\" \${arg_GPUS} \${emulator} \"\${command}\"${arguments} \${options})"
  )
  set_tests_properties("${arg_NAME}" PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
  _gpuprobe_use(test_resources)
  _gpuprobe_share_gpus("${arg_NAME}" ${arg_GPUS} ${arg_PERCENT})
endfunction()

# In a cross build the launcher has to run where the tests do.
function(_gpuprobe_test_launcher out)
  if(NOT CMAKE_CROSSCOMPILING)
    _gpuprobe_need_helper(helper)
    set(${out} "${helper}" PARENT_SCOPE)
    return()
  endif()
  if(NOT TARGET gpuprobe_test_launcher)
    _gpuprobe_use(runtime)
    add_executable(gpuprobe_test_launcher)
    _gpuprobe_add_compiled(gpuprobe_test_launcher cmake_helper)
    target_link_libraries(gpuprobe_test_launcher PRIVATE ${CMAKE_DL_LIBS})
  endif()
  set(${out} gpuprobe_test_launcher PARENT_SCOPE)
endfunction()
