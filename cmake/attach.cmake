#[=[
gpuprobe_attach(<target> [STARTUP_CHECK ERROR|WARN [ON_CALL] [ADVICE <text>]]
                [CHECK_BINARY [ALLOW_PARTIAL]] [CHECK_KERNELS [EXCEPT <regex>... [ON <gpu>...]]...] [NO_RUNTIME])

Gives <target> its gpu_config.h and the runtime library, both privately.

STARTUP_CHECK  Verifies the machine before main(). ERROR ends the program when it cannot run.
ON_CALL        Does that where the program calls gpuprobe_check_or_exit(). ERROR may then be left out.
ADVICE         What the program's users are told in place of how to rebuild it.
CHECK_BINARY   Reads the file after linking, and fails the build when a target GPU is not served.
ALLOW_PARTIAL  Lets that pass when only some of the file's code runs on a GPU.
CHECK_KERNELS  As CHECK_BINARY, and fails too when a kernel is absent, empty or a trap on such a GPU.
EXCEPT         Lets the kernels pass whose names match, on the GPUs after ON or on all.
NO_RUNTIME     Leaves the runtime library's API out.
#]=]
function(gpuprobe_attach target)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    if(NOT ";${ARGN};" MATCHES ";NO_RUNTIME;" OR ";${ARGN};" MATCHES ";STARTUP_CHECK;")
      _gpuprobe_enable_cxx_for_caller()
    endif()
  endif()
  _gpuprobe_attach("${target}" "${ARGN}")
endfunction()

# The command cannot be a macro, whose arguments CMake would read a second time as code. So the variables of
# the language are handed to its caller.
macro(_gpuprobe_enable_cxx_for_caller)
  get_cmake_property(_gpuprobe_before VARIABLES)
  enable_language(CXX)
  get_cmake_property(_gpuprobe_added VARIABLES)
  list(REMOVE_ITEM _gpuprobe_added _gpuprobe_before ${_gpuprobe_before})
  foreach(_gpuprobe_name IN LISTS _gpuprobe_added)
    if(NOT DEFINED CACHE{${_gpuprobe_name}})
      set(${_gpuprobe_name} "${${_gpuprobe_name}}" PARENT_SCOPE)
    endif()
  endforeach()
  cmake_language(DEFER CALL _gpuprobe_expect_cxx_in_directory)
endmacro()

function(_gpuprobe_expect_cxx_in_directory)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(
      FATAL_ERROR
      "gpuprobe_attach: it needs C++, which cannot be enabled inside a function. Add CXX to project()."
    )
  endif()
endfunction()

# Gives <text> as the inside of a C string.
function(_gpuprobe_c_string out text)
  string(HEX "${text}" bytes)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  set(${out} "${bytes}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_add_startup_check target severity called advice)
  string(TOUPPER "${severity}" severity)
  if(severity STREQUAL "ERROR" OR (severity STREQUAL "" AND called))
    set(mode GPUPROBE_STARTUP_FATAL)
  elseif(severity STREQUAL "WARN")
    set(mode 0)
  else()
    message(
      FATAL_ERROR
      "gpuprobe_attach: STARTUP_CHECK is \"${severity}\". It takes ERROR or WARN."
    )
  endif()
  set(on_call 0)
  if(called)
    set(on_call 1)
    string(APPEND mode " | GPUPROBE_STARTUP_ON_CALL")
  endif()
  _gpuprobe_c_string(advice "${advice}")
  _gpuprobe_state(data DATA)
  string(MD5 digest "${target}") # my-lib and my_lib are two targets.
  string(SUBSTRING "${digest}" 0 6 digest)
  string(MAKE_C_IDENTIFIER "gpuprobe_startup_${target}_${digest}" symbol)
  set(source "${CMAKE_BINARY_DIR}/gpuprobe/src/${symbol}.cpp")
  configure_file("${data}/templates/startup.cpp.in" "${source}" @ONLY NO_SOURCE_PERMISSIONS)
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties(
    "${source}"
    TARGET_DIRECTORY ${target}
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
  )
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(called OR NOT type STREQUAL "STATIC_LIBRARY")
    return()
  elseif(MSVC)
    set(option "/INCLUDE:${symbol}")
  elseif(APPLE)
    set(option "-u,_${symbol}")
  else()
    set(option "-u,${symbol}")
  endif()
  string(REPLACE "," "$<COMMA>" option "$<HOST_LINK:LINKER:${option}>")
  _gpuprobe_holds_runtime(holds ${target})
  if(NOT holds) # After install(EXPORT), a user who has not found GpuProbe could not link the check.
    set(option "$<$<TARGET_EXISTS:GpuProbe::runtime>:${option}>")
  endif()
  target_link_options(${target} INTERFACE "${option}")
endfunction()

function(_gpuprobe_attach target given)
  _gpuprobe_check_target(gpuprobe_attach target)
  set(
    options
    CHECK_BINARY
    CHECK_KERNELS
    ALLOW_PARTIAL
    NO_RUNTIME
    ON_CALL
  )
  _gpuprobe_use(kernel_rules)
  set(arguments "${given}")
  _gpuprobe_hide_list_syntax(arguments)
  string(REGEX REPLACE ";ADVICE;(;|$)" "\\1" arguments "${arguments}") # An empty text is none.
  _gpuprobe_take_exceptions(exceptions arguments "${options};STARTUP_CHECK;ADVICE")
  cmake_parse_arguments(arg "${options}" "STARTUP_CHECK" "ADVICE" ${arguments})
  set(checks_startup FALSE)
  if(DEFINED arg_STARTUP_CHECK OR "STARTUP_CHECK" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(checks_startup TRUE)
  endif()
  if(arg_CHECK_KERNELS)
    set(arg_CHECK_BINARY TRUE)
  endif()
  if(
    DEFINED arg_UNPARSED_ARGUMENTS
    OR (arg_ALLOW_PARTIAL AND NOT arg_CHECK_BINARY)
    OR (NOT exceptions STREQUAL "" AND NOT arg_CHECK_KERNELS)
    OR exceptions STREQUAL "NOTFOUND"
    OR ((arg_ON_CALL OR DEFINED arg_ADVICE) AND NOT checks_startup)
    OR arg_KEYWORDS_MISSING_VALUES MATCHES "ADVICE"
  )
    message(
      FATAL_ERROR
      "gpuprobe_attach: cannot use \"${given}\". Write: gpuprobe_attach(<target> [STARTUP_CHECK ERROR|WARN [ON_CALL] [ADVICE <text>]] [CHECK_BINARY [ALLOW_PARTIAL]] [CHECK_KERNELS [EXCEPT <regex>... [ON <gpu>...]]...] [NO_RUNTIME])"
    )
  endif()

  # Through the properties, because target_link_libraries() would bind the project to one of its two
  # signatures.
  set_property(TARGET ${target} PROPERTY _GPUPROBE_ATTACHED TRUE)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES GpuProbe::config)
  _gpuprobe_use(runtime)
  if(NOT arg_NO_RUNTIME)
    _gpuprobe_link_runtime(${target} runtime)
  elseif(checks_startup)
    _gpuprobe_link_runtime(${target} startup)
  endif()
  if(checks_startup)
    _gpuprobe_variable(severity arg_STARTUP_CHECK)
    _gpuprobe_variable(advice arg_ADVICE)
    _gpuprobe_show_list_syntax(advice)
    _gpuprobe_add_startup_check(${target} "${severity}" ${arg_ON_CALL} "${advice}")
  endif()
  if(arg_CHECK_BINARY)
    _gpuprobe_use(binary_checks)
    _gpuprobe_add_binary_check(${target})
    set_property(TARGET ${target} APPEND_STRING PROPERTY _GPUPROBE_EXCEPTIONS "${exceptions}")
  endif()
  if(arg_ALLOW_PARTIAL)
    set_property(TARGET ${target} APPEND_STRING PROPERTY _GPUPROBE_CHECK_OPTIONS "allow-partial\n")
  endif()
  if(arg_CHECK_KERNELS)
    set_property(TARGET ${target} APPEND_STRING PROPERTY _GPUPROBE_CHECK_OPTIONS "check-kernels\n")
  endif()
endfunction()
