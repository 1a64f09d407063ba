# Has CMake evaluate generator expressions now, which it otherwise does only after the configure. A child
# CMake generates a small project with a stand-in for each target that the expressions lead to.

# The configurations of this build. One without a name is "-".
function(_gpuprobe_configurations out)
  get_property(several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  _gpuprobe_variable(configurations CMAKE_BUILD_TYPE)
  if(several)
    _gpuprobe_variable(configurations CMAKE_CONFIGURATION_TYPES)
  endif()
  if(configurations STREQUAL "")
    set(configurations -)
  endif()
  set(${out} "${configurations}" PARENT_SCOPE)
endfunction()

# An expression for all that <target> has of <property>, with what its libraries give it.
function(_gpuprobe_usage_expression out target property)
  _gpuprobe_property(own TARGET ${target} PROPERTY ${property})
  set(${out} "${own};$<TARGET_PROPERTY:${target}.uses,INTERFACE_${property}>" PARENT_SCOPE)
endfunction()

# Appends a call to the variable `code`. Its last argument is <text>, whatever that holds.
function(_gpuprobe_append_call call text)
  # A stand-in has folders of its own. The marks of target_link_libraries() differ from run to run.
  string(REGEX REPLACE "([:,])(SOURCE|BINARY)_DIR>" "\\1ITS_\\2_DIR>" text "${text}")
  string(REGEX REPLACE "::@(\\([^)]*\\))?" "" text "${text}")
  set(code "${code}${call} [=======[${text}]=======])\n" PARENT_SCOPE)
endfunction()

# Sets `code` to what makes the stand-in for <target>, with its usage requirements and <properties>, and
# `leads` to the text in which further targets may be named.
function(_gpuprobe_stand_in target properties)
  get_property(type TARGET ${target} PROPERTY TYPE)
  set(code "stand_in(${target} ${type})\n")
  set(leads "")
  foreach(property IN LISTS properties)
    _gpuprobe_property(value TARGET ${target} PROPERTY ${property})
    if(property STREQUAL "INTERFACE_LINK_LIBRARIES" AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.24)
      _gpuprobe_property(direct TARGET ${target} PROPERTY ${property}_DIRECT)
      list(APPEND value ${direct}) # A stand-in is not linked, so it would pass over these.
    endif()
    if(value STREQUAL "")
      continue()
    elseif(property MATCHES "LINK_LIBRARIES" OR value MATCHES "\\$<TARGET_")
      string(APPEND leads ";${value}")
    endif()
    string(REGEX REPLACE "^(SOURCE|BINARY)_DIR$" "ITS_\\0" property ${property})
    _gpuprobe_append_call("set_property(TARGET ${target} PROPERTY ${property}" "${value}")
    if(property STREQUAL "LINK_LIBRARIES")
      _gpuprobe_append_call(
        "set_property(TARGET ${target}.uses PROPERTY INTERFACE_LINK_LIBRARIES"
        "${value}"
      )
    endif()
  endforeach()
  set(code "${code}" PARENT_SCOPE)
  set(leads "${leads}" PARENT_SCOPE)
endfunction()

# The code that makes stand-ins for all targets that <text> leads to. They have <properties>, and any
# other that an expression asks for.
function(_gpuprobe_stand_ins out text properties)
  set(name_pattern "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*")
  string(MD5 walk "${properties}")
  set(all "")
  set(read "")
  set(waiting "${text}")
  while(NOT waiting STREQUAL "")
    string(APPEND read ";${waiting}")
    string(REGEX MATCHALL "${name_pattern}" names "${waiting}")
    set(waiting "")
    foreach(name IN LISTS names)
      if(TARGET "${name}" AND NOT DEFINED "seen ${walk} ${name}")
        set("seen ${walk} ${name}" TRUE)
        _gpuprobe_stand_in(${name} "${properties}")
        string(APPEND all "${code}")
        string(APPEND waiting "${leads}")
      endif()
    endforeach()
  endwhile()

  string(REGEX MATCHALL "TARGET_PROPERTY:([^>,]*>*,)?[A-Za-z0-9_]+>" asked "${read}")
  list(TRANSFORM asked REPLACE "^.*[:,]([A-Za-z0-9_]+)>$" "\\1")
  list(
    FILTER asked
    EXCLUDE
    REGEX "^(NAME|TYPE|SOURCES|IMPORTED.*|ALIAS.*|LOCATION.*|_GPUPROBE_.*)$"
  )
  list(REMOVE_ITEM asked ${properties})
  if(NOT asked STREQUAL "")
    list(REMOVE_DUPLICATES asked)
    _gpuprobe_stand_ins(all "${text}" "${properties};${asked}")
    set(read "")
  endif()

  # The project makes these later, or in a directory of their own.
  string(REGEX MATCHALL "TARGET_PROPERTY:${name_pattern}," absent "${read}")
  list(TRANSFORM absent REPLACE "^TARGET_PROPERTY:(.*),$" "\\1")
  list(REMOVE_DUPLICATES absent)
  foreach(name IN LISTS absent)
    string(FIND "${read}" "_EXISTS:${name}>" tested)
    if(NOT TARGET "${name}" AND NOT name MATCHES "\\.uses$" AND tested LESS 0)
      string(APPEND all "stand_in(${name} INTERFACE)\n")
    endif()
  endforeach()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# Sets `code` to what tells the child of the platform and the compilers.
function(_gpuprobe_describe_compilers)
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    _gpuprobe_ask_about_build()
    include("${_gp_answer}")
    _gpuprobe_variable(CMAKE_CUDA_COMPILER_ID _gp_compiler_id)
    _gpuprobe_variable(CMAKE_CUDA_COMPILER_VERSION _gp_CUDA_VERSION)
  endif()
  get_cmake_property(names VARIABLES)
  set(facts "COMPILER_(ID|VERSION|FRONTEND_VARIANT)|COMPILE_FEATURES|STANDARD_DEFAULT")
  list(FILTER names INCLUDE REGEX "^CMAKE_(SYSTEM_NAME|[A-Za-z]+[0-9]*_(${facts}))$")
  set(code "")
  foreach(name IN LISTS names)
    _gpuprobe_append_call("set(${name}" "${${name}}")
  endforeach()
  set(code "${code}" PARENT_SCOPE)
endfunction()

# Notes that <expression> is to be evaluated for the sources of <target> in <lang>, and gives the key of
# its value. <target> may be empty.
function(_gpuprobe_note_expression out target lang expression)
  set(head "")
  if(expression MATCHES "\\$<TARGET_PROPERTY")
    set(head "${target}")
  endif()
  _gpuprobe_state(round EVALUATION_ROUND)
  string(MD5 key "${round} ${head} ${lang} ${expression}")
  set(${out} ${key} PARENT_SCOPE)
  get_property(is_noted GLOBAL PROPERTY _GPUPROBE_EXPRESSION_${key} SET)
  if(is_noted)
    return()
  endif()
  if(head STREQUAL "")
    set(head gpuprobe_none)
  endif()
  set(code "")
  _gpuprobe_append_call("evaluate(${key} ${head} ${lang}" "${expression}")
  set_property(GLOBAL PROPERTY _GPUPROBE_EXPRESSION_${key} "")
  set_property(GLOBAL APPEND PROPERTY _GPUPROBE_WAITING_KEYS ${key})
  set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_WAITING_CODE "${code}")
  set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_WAITING_TEXT ";${head};${expression}")
endfunction()

# Evaluates all that waits, for each configuration. A reconfigure that asks the same has the answers.
function(_gpuprobe_evaluate_waiting)
  foreach(part IN ITEMS KEYS CODE TEXT)
    _gpuprobe_state(${part} WAITING_${part})
    set_property(GLOBAL PROPERTY _GPUPROBE_WAITING_${part} "")
  endforeach()
  set(
    usage
    INCLUDE_DIRECTORIES
    COMPILE_DEFINITIONS
    COMPILE_OPTIONS
    COMPILE_FEATURES
    LINK_LIBRARIES
  )
  list(TRANSFORM usage PREPEND INTERFACE_)
  _gpuprobe_stand_ins(stand_ins "${TEXT}" "${usage};LINK_LIBRARIES")
  _gpuprobe_describe_compilers()
  set(input "${code}stand_in(gpuprobe_none EXECUTABLE)\n${stand_ins}${CODE}")
  string(MD5 name "${input}")
  _gpuprobe_state(work WORK)
  _gpuprobe_state(data DATA)
  set(folder "${work}/evaluated/${name}")
  foreach(key IN LISTS KEYS)
    set_property(GLOBAL PROPERTY _GPUPROBE_EXPRESSION_${key} "${folder}")
  endforeach()

  _gpuprobe_configurations(configurations)
  foreach(configuration IN LISTS configurations)
    if(EXISTS "${folder}/${configuration}")
      continue()
    endif()
    string(REGEX REPLACE "^-$" "" build_type "${configuration}")
    file(WRITE "${folder}/input.cmake" "${input}")
    execute_process(
      COMMAND
        "${CMAKE_COMMAND}" -G "Unix Makefiles" -S "${data}/templates/evaluate" -B "${folder}/build"
        -DCMAKE_MAKE_PROGRAM=none -DCMAKE_TOOLCHAIN_FILE= "-DCMAKE_BUILD_TYPE=${build_type}"
        "-DINPUT=${folder}/input.cmake" "-DVALUES=${folder}/build/values"
      RESULT_VARIABLE result
      OUTPUT_QUIET
      ERROR_FILE "${folder}/errors"
    )
    if(result STREQUAL "0")
      file(RENAME "${folder}/build/values" "${folder}/${configuration}")
    endif()
    file(REMOVE_RECURSE "${folder}/build")
  endforeach()
endfunction()

# Sets <out> to the value of <expression> in <configuration>. Where CMake cannot evaluate it yet, that is
# empty, and the state UNEVALUATED names a file with CMake's message.
function(
  _gpuprobe_evaluate
  out
  target
  lang
  configuration
  expression
)
  set(value "${expression}")
  if(expression MATCHES "\\$<")
    _gpuprobe_note_expression(key "${target}" ${lang} "${expression}")
    _gpuprobe_state(folder EXPRESSION_${key})
    if(folder STREQUAL "")
      _gpuprobe_evaluate_waiting()
      _gpuprobe_state(folder EXPRESSION_${key})
    endif()
    set(value "")
    if(EXISTS "${folder}/${configuration}/${key}")
      file(READ "${folder}/${configuration}/${key}" value)
    else()
      set_property(GLOBAL PROPERTY _GPUPROBE_UNEVALUATED "${folder}/errors")
    endif()
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# The project may change its targets from here on, so nothing that was evaluated is used again.
function(_gpuprobe_forget_evaluations)
  set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_EVALUATION_ROUND +)
endfunction()

# Gives the file that says why an evaluation since the last call has failed; nothing when none has.
function(_gpuprobe_take_unevaluated out)
  _gpuprobe_state(file UNEVALUATED)
  set_property(GLOBAL PROPERTY _GPUPROBE_UNEVALUATED "")
  set(${out} "${file}" PARENT_SCOPE)
endfunction()
