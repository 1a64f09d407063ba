#[=[
gpuprobe_attach(<target> [STARTUP_CHECK ERROR|WARN] [CHECK_BINARY [ALLOW_PARTIAL]]
                [CHECK_KERNELS [EXCEPT <regex>...]] [NO_RUNTIME])

Gives <target> its gpu_config.h and the runtime library, both privately.

STARTUP_CHECK  Verifies the machine before main(). ERROR ends the program when it cannot run.
CHECK_BINARY   Reads the file after linking, and fails the build when a target GPU is not served.
ALLOW_PARTIAL  Lets that pass when only some of the file's code runs on a GPU.
CHECK_KERNELS  As CHECK_BINARY, and fails too when a kernel is absent, empty or a trap on such a GPU.
EXCEPT         Lets the kernels pass whose names match.
NO_RUNTIME     Leaves the runtime library out, for a target that wants only the header and CHECK_BINARY.
#]=]
macro(gpuprobe_attach)
  # A macro, because a language cannot be enabled from a function.
  if(CMAKE_CXX_COMPILER_LOADED OR ";${ARGV};" MATCHES ";NO_RUNTIME;")
    # C++ is there, or not needed.
  elseif(CMAKE_CURRENT_FUNCTION)
    message(
      FATAL_ERROR
      "gpuprobe_attach: it needs C++, which cannot be enabled inside a function. Add CXX to project()."
    )
  else()
    enable_language(CXX)
  endif()
  _gpuprobe_attach(${ARGV})
endmacro()

function(_gpuprobe_link_runtime target)
  _gpuprobe_use(runtime)
  _gpuprobe_settle_runtime()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES GpuProbe::runtime)
  # An export of a static library names the runtime only for users who have it.
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set_property(
      TARGET ${target}
      APPEND
      PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:$<TARGET_NAME_IF_EXISTS:GpuProbe::runtime>>"
    )
  endif()
endfunction()

function(_gpuprobe_add_startup_check target mode)
  string(TOUPPER "${mode}" mode)
  if(mode STREQUAL "ERROR")
    set(fatal 1)
  elseif(mode STREQUAL "WARN")
    set(fatal 0)
  else()
    message(FATAL_ERROR "gpuprobe_attach: STARTUP_CHECK is \"${mode}\". It takes ERROR or WARN.")
  endif()
  _gpuprobe_state(data DATA)
  string(MD5 digest "${target}") # my-lib and my_lib are two targets.
  string(SUBSTRING "${digest}" 0 6 digest)
  string(MAKE_C_IDENTIFIER "gpuprobe_startup_${target}_${digest}" symbol)
  set(source "${CMAKE_BINARY_DIR}/gpuprobe/src/${symbol}.cpp")
  configure_file("${data}/templates/startup.cpp.in" "${source}" @ONLY NO_SOURCE_PERMISSIONS)
  target_sources(${target} PRIVATE "${source}")
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(NOT type STREQUAL "STATIC_LIBRARY")
    return()
  elseif(MSVC)
    set(option "/INCLUDE:${symbol}")
  elseif(APPLE)
    set(option "-u,_${symbol}")
  else()
    set(option "-u,${symbol}")
  endif()
  # After install(EXPORT), a user who has not found GpuProbe could not link the check.
  string(REPLACE "," "$<COMMA>" option "${option}")
  target_link_options(
    ${target}
    INTERFACE "$<$<TARGET_EXISTS:GpuProbe::runtime>:$<HOST_LINK:LINKER:${option}>>"
  )
endfunction()

# The arguments after <check_kernels> are the patterns of EXCEPT.
function(_gpuprobe_add_binary_check target allow_partial check_kernels)
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  if(type STREQUAL "OBJECT_LIBRARY" OR NOT directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(
      FATAL_ERROR
      "gpuprobe_attach: CHECK_BINARY needs a target that is linked or archived, in the directory that created it; ${target} is not."
    )
  endif()
  _gpuprobe_need_helper(helper)
  _gpuprobe_folder_of(folder ${target})
  set(exceptions "")
  if(check_kernels)
    # In a file, because neither the generator nor the shell must read a pattern.
    # Its name changes with them, so that the check runs again.
    list(JOIN ARGN "\n" patterns)
    string(MD5 name "${patterns}")
    set(exceptions "${CMAKE_BINARY_DIR}/gpuprobe/exceptions/${name}.txt")
    file(CONFIGURE OUTPUT "${exceptions}" CONTENT "@patterns@\n" @ONLY)
  endif()
  add_custom_command(
    TARGET ${target}
    POST_BUILD
    COMMAND "${helper}" check "$<TARGET_FILE:${target}>" "${folder}" ${allow_partial} ${exceptions}
    VERBATIM
  )
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${folder}/build")
endfunction()

function(_gpuprobe_attach target)
  cmake_parse_arguments(
    PARSE_ARGV 1
    arg
    "CHECK_BINARY;CHECK_KERNELS;ALLOW_PARTIAL;NO_RUNTIME"
    "STARTUP_CHECK"
    "EXCEPT"
  )
  if(arg_CHECK_KERNELS)
    set(arg_CHECK_BINARY TRUE)
  endif()
  if(
    DEFINED arg_UNPARSED_ARGUMENTS
    OR (arg_ALLOW_PARTIAL AND NOT arg_CHECK_BINARY)
    OR (DEFINED arg_EXCEPT AND NOT arg_CHECK_KERNELS)
    OR "EXCEPT" IN_LIST arg_KEYWORDS_MISSING_VALUES
  )
    message(
      FATAL_ERROR
      "gpuprobe_attach: cannot use \"${ARGN}\". Write: gpuprobe_attach(<target> [STARTUP_CHECK ERROR|WARN] [CHECK_BINARY [ALLOW_PARTIAL]] [CHECK_KERNELS [EXCEPT <regex>...]] [NO_RUNTIME])"
    )
  endif()
  _gpuprobe_check_target(gpuprobe_attach target)
  set(checks_startup FALSE)
  if(DEFINED arg_STARTUP_CHECK OR "STARTUP_CHECK" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(checks_startup TRUE)
  endif()
  if(checks_startup AND arg_NO_RUNTIME)
    message(
      FATAL_ERROR
      "gpuprobe_attach: STARTUP_CHECK needs the runtime library. Take out either it or NO_RUNTIME."
    )
  endif()

  # Through the properties, because target_link_libraries() would bind the project to one of its two
  # signatures.
  set_property(TARGET ${target} PROPERTY _GPUPROBE_ATTACHED TRUE)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES GpuProbe::config)
  if(NOT arg_NO_RUNTIME)
    _gpuprobe_link_runtime(${target})
  endif()
  if(checks_startup)
    _gpuprobe_variable(mode arg_STARTUP_CHECK)
    _gpuprobe_add_startup_check(${target} "${mode}")
  endif()
  if(arg_CHECK_BINARY)
    _gpuprobe_add_binary_check(${target} ${arg_ALLOW_PARTIAL} ${arg_CHECK_KERNELS} ${arg_EXCEPT})
  endif()
endfunction()
