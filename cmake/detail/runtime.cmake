# What stands behind GpuProbe::runtime, and GpuProbe::startup without its API: the prebuilt library where it
# fits the project's compiler, else static ones that are built with the project, if something links them.

_gpuprobe_use(modules)

function(_gpuprobe_prebuilt_runtime_fits out)
  _gpuprobe_state(built_for PREBUILT_FOR)
  _gpuprobe_state(built_by PREBUILT_BY)
  _gpuprobe_state(library PREBUILT_RUNTIME)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  _gpuprobe_variable(flags CMAKE_CXX_FLAGS)
  _gpuprobe_variable(system_folders CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  # Where the prebuilt probe does not run, or is not wanted, the same holds for the library.
  _gpuprobe_state(tools PREBUILT_TOOLS)
  _gpuprobe_state(probe TOOL_probe)
  cmake_path(IS_PREFIX tools "${probe}" probe_is_prebuilt)
  set(${out} FALSE PARENT_SCOPE)
  if(
    GPUPROBE_BUILD_RUNTIME
    OR NOT EXISTS "${library}"
    OR NOT probe_is_prebuilt
    OR CMAKE_CROSSCOMPILING
    OR MSVC
  )
    return() # MSVC's libraries are tied to one C runtime and configuration.
  elseif(NOT CMAKE_CXX_COMPILER_LOADED)
    set(${out} TRUE PARENT_SCOPE)
  elseif(
    built_for
      STREQUAL
      "${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR} ${CMAKE_SIZEOF_VOID_P} ${CMAKE_CXX_COMPILER_ID}"
    AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL built_by
    AND
      NOT
        "${flags} ${options} ${definitions} ${system_folders}"
          MATCHES
          "-stdlib=|_GLIBCXX_(USE_CXX11_ABI=0|DEBUG)|[-/]sysroot"
  )
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Makes <target> compile the module <product> as one unit, with those that it uses. It leaves out those of
# a module after that.
function(_gpuprobe_add_compiled target product)
  _gpuprobe_state(data DATA)
  _gpuprobe_state(include INCLUDE)
  set(system posix)
  if(WIN32)
    set(system windows)
  endif()
  set(unit "${CMAKE_BINARY_DIR}/gpuprobe/src/gpuprobe_${product}.cpp")
  _gpuprobe_modules(modules "${data}/src" ${product})
  _gpuprobe_modules(elsewhere "${data}/src" "${ARGN}")
  list(REMOVE_ITEM modules "" ${elsewhere})
  _gpuprobe_module_files(files "${data}/src" ${system} ${modules})
  _gpuprobe_write_unit("${unit}" "${files}")
  target_sources(${target} PRIVATE "${unit}")
  # The library waits for drivers, so optimising it would cost a build time and gain nothing. Only the
  # startup check, which many programs link, is made small.
  if(product STREQUAL "startup" AND NOT MSVC)
    set_property(SOURCE "${unit}" PROPERTY COMPILE_OPTIONS -Os)
  elseif(NOT MSVC)
    set_property(SOURCE "${unit}" PROPERTY COMPILE_OPTIONS -O0)
  endif()
  # Ours come first, or a project's own base/ or gpu/ folder would answer our includes.
  target_include_directories(${target} BEFORE PRIVATE "${data}/src" "${include}")
  target_compile_features(${target} PRIVATE cxx_std_17)
  set(style GNU)
  if(MSVC)
    set(style MSVC)
  endif()
  target_compile_options(
    ${target}
    PRIVATE "$<IF:$<STREQUAL:${style},MSVC>,/w;/bigobj;/EHsc,-w;-fexceptions>"
  )
  # With one of GCC's unique symbols in it, a plug-in could never be unloaded.
  target_compile_options(
    ${target}
    PRIVATE "$<$<AND:$<PLATFORM_ID:Linux>,$<CXX_COMPILER_ID:GNU>>:-fno-gnu-unique>"
  )
  set_target_properties(
    ${target}
    PROPERTIES
      POSITION_INDEPENDENT_CODE ON
      CXX_VISIBILITY_PRESET hidden
      VISIBILITY_INLINES_HIDDEN ON
      UNITY_BUILD OFF
      CXX_CLANG_TIDY ""
      CXX_CPPCHECK ""
      CXX_INCLUDE_WHAT_YOU_USE ""
      AUTOMOC OFF
      CXX_SCAN_FOR_MODULES OFF
      FOLDER GpuProbe
  )
endfunction()

function(_gpuprobe_add_runtime_libraries suffix)
  set(startup gpuprobe_startup_for_build${suffix})
  set(runtime gpuprobe_runtime_for_build${suffix})
  add_library(${startup} STATIC EXCLUDE_FROM_ALL)
  add_library(${runtime} STATIC EXCLUDE_FROM_ALL)
  set_target_properties(${startup} PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES "")
  set_target_properties(${runtime} PROPERTIES LINK_LIBRARIES "" INTERFACE_LINK_LIBRARIES ${startup})
  _gpuprobe_add_compiled(${startup} startup)
  _gpuprobe_add_compiled(${runtime} runtime startup)
endfunction()

function(_gpuprobe_put_behind_runtime startup runtime)
  set_property(
    TARGET GpuProbe::runtime
    PROPERTY INTERFACE_LINK_LIBRARIES ${runtime} ${CMAKE_DL_LIBS}
  )
  set_property(
    TARGET GpuProbe::startup
    PROPERTY INTERFACE_LINK_LIBRARIES ${startup} ${CMAKE_DL_LIBS}
  )
endfunction()

# Does nothing when it is settled, or when it would have to compile and C++ is not enabled here.
function(_gpuprobe_settle_runtime)
  if(TARGET gpuprobe_runtime_for_build OR NOT TARGET GpuProbe::runtime)
    return()
  endif()
  _gpuprobe_state(holders HOLDERS) # They need its objects.
  if(holders STREQUAL "" AND TARGET gpuprobe_prebuilt_runtime)
    return()
  endif()
  _gpuprobe_prebuilt_runtime_fits(fits)
  if(fits AND holders STREQUAL "")
    _gpuprobe_state(library PREBUILT_RUNTIME)
    add_library(gpuprobe_prebuilt_runtime STATIC IMPORTED GLOBAL)
    set_target_properties(gpuprobe_prebuilt_runtime PROPERTIES IMPORTED_LOCATION "${library}")
    if(CMAKE_CXX_COMPILER_LOADED)
      set_property(TARGET gpuprobe_prebuilt_runtime PROPERTY IMPORTED_LINK_INTERFACE_LANGUAGES CXX)
    else()
      _gpuprobe_state(libraries PREBUILT_NEEDS)
      set_property(TARGET gpuprobe_prebuilt_runtime PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
    endif()
    _gpuprobe_put_behind_runtime(gpuprobe_prebuilt_runtime gpuprobe_prebuilt_runtime)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    _gpuprobe_add_runtime_libraries("")
    set(suffix "$<TARGET_PROPERTY:_GPUPROBE_C_RUNTIME>")
    _gpuprobe_put_behind_runtime(
      "gpuprobe_startup_for_build${suffix}"
      "gpuprobe_runtime_for_build${suffix}"
    )
  endif()
endfunction()

# A GpuProbe that was fetched is not installed with the project, so a static library takes the runtime along.
function(_gpuprobe_holds_runtime out target)
  _gpuprobe_state(installed IS_INSTALLED)
  get_property(type TARGET ${target} PROPERTY TYPE)
  set(${out} FALSE PARENT_SCOPE)
  if(type STREQUAL "STATIC_LIBRARY" AND NOT installed)
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# <part> is `runtime` or `startup`.
function(_gpuprobe_link_runtime target part)
  _gpuprobe_holds_runtime(holds ${target})
  if(holds)
    set_property(GLOBAL APPEND PROPERTY _GPUPROBE_HOLDERS "${target} ${part}")
  endif()
  _gpuprobe_settle_runtime()
  if(TARGET gpuprobe_runtime_for_build)
    _gpuprobe_add_finding(note "its runtime library is built from source, with the project")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES GpuProbe::${part})
  # An export of a static library names it only for users who have it.
  get_property(type TARGET ${target} PROPERTY TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set_property(
      TARGET ${target}
      APPEND
      PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:$<TARGET_NAME_IF_EXISTS:GpuProbe::${part}>>"
    )
  endif()
  if(holds AND CMAKE_DL_LIBS)
    set_property(
      TARGET ${target}
      APPEND
      PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:${CMAKE_DL_LIBS}>"
    )
  endif()
endfunction()

# The options of <target> that name a C runtime, each under the condition of its configuration.
function(_gpuprobe_c_runtime_options out target)
  _gpuprobe_usage_expression(expression ${target} COMPILE_OPTIONS)
  _gpuprobe_configurations(configurations)
  set(all "")
  foreach(configuration IN LISTS configurations)
    _gpuprobe_evaluate(options ${target} CXX ${configuration} "${expression}")
    list(FILTER options INCLUDE REGEX "^[-/]M[DT]d?$")
    if(NOT configuration STREQUAL "-")
      list(TRANSFORM options REPLACE ".+" "$<$<CONFIG:${configuration}>:\\0>")
    endif()
    list(APPEND all ${options})
  endforeach()
  set(${out} "${all}" PARENT_SCOPE)
endfunction()

# MSVC's linker refuses objects for two C runtimes, so each that the project has gets its own copy of the
# runtime. Only those that are linked are built.
function(_gpuprobe_follow_c_runtimes)
  _gpuprobe_use(evaluate link_graph)
  _gpuprobe_compiled_targets(targets "${CMAKE_SOURCE_DIR}")
  list(FILTER targets EXCLUDE REGEX "^gpuprobe_(startup|runtime)_for_build$")
  _gpuprobe_index_links(linked "${targets}")
  set(with_options "")
  foreach(target IN LISTS linked)
    _gpuprobe_property(own TARGET "${target}" PROPERTY COMPILE_OPTIONS)
    _gpuprobe_property(given TARGET "${target}" PROPERTY INTERFACE_COMPILE_OPTIONS)
    if("${own};${given}" MATCHES "[-/]M[DT]")
      list(APPEND with_options "${target}")
    endif()
  endforeach()
  _gpuprobe_all_users(heirs "${with_options}")
  list(APPEND with_options ${heirs})
  foreach(target IN LISTS with_options) # For one run of CMake.
    _gpuprobe_usage_expression(expression ${target} COMPILE_OPTIONS)
    _gpuprobe_note_expression(ignored ${target} CXX "${expression}")
  endforeach()

  set(any_made FALSE)
  foreach(user IN LISTS targets)
    _gpuprobe_property(library TARGET ${user} PROPERTY MSVC_RUNTIME_LIBRARY)
    set(options "")
    if(user IN_LIST with_options)
      _gpuprobe_c_runtime_options(options ${user})
    endif()
    string(MD5 key "${library} ${options}")
    if(NOT DEFINED suffix_${key})
      set(suffix_${key} "")
      if(any_made AND CMAKE_CXX_COMPILER_LOADED)
        string(SUBSTRING "_${key}" 0 7 suffix_${key})
        _gpuprobe_add_runtime_libraries(${suffix_${key}})
      endif()
      set(
        copy
        gpuprobe_startup_for_build${suffix_${key}}
        gpuprobe_runtime_for_build${suffix_${key}}
      )
      if(NOT library STREQUAL "")
        set_property(TARGET ${copy} PROPERTY MSVC_RUNTIME_LIBRARY "${library}")
      else()
        set_property(TARGET ${copy} PROPERTY MSVC_RUNTIME_LIBRARY)
      endif()
      set_property(TARGET ${copy} APPEND PROPERTY COMPILE_OPTIONS ${options})
      set(any_made TRUE)
    endif()
    set_property(TARGET ${user} PROPERTY _GPUPROBE_C_RUNTIME "${suffix_${key}}")
  endforeach()
endfunction()

# Runs at the end of the configure.
function(_gpuprobe_finish_runtime)
  _gpuprobe_settle_runtime()
  if(MSVC AND TARGET gpuprobe_startup_for_build)
    _gpuprobe_follow_c_runtimes()
  endif()
  _gpuprobe_state(holders HOLDERS)
  foreach(holder IN LISTS holders)
    string(REPLACE " " ";" holder "${holder}")
    list(POP_FRONT holder target part)
    _gpuprobe_property(suffix TARGET ${target} PROPERTY _GPUPROBE_C_RUNTIME)
    foreach(
      library
      IN
      ITEMS gpuprobe_startup_for_build${suffix} gpuprobe_${part}_for_build${suffix}
    )
      set_property(TARGET ${target} APPEND PROPERTY SOURCES "$<TARGET_OBJECTS:${library}>")
      add_dependencies(${target} ${library})
    endforeach()
  endforeach()
endfunction()
