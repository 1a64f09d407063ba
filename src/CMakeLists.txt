# GpuProbe's own build. The lists of the library's files are shared with the module, which compiles
# the same files in a user's build tree.
include("${PROJECT_SOURCE_DIR}/cmake/detail/sources.cmake")
set(system posix)
if(WIN32)
  set(system windows)
endif()

foreach(product IN ITEMS startup api probe helper)
  _gpuprobe_sources(${product}_sources ${system} ${product})
endforeach()

add_library(gpuprobe_static STATIC ${startup_sources} ${api_sources})
target_include_directories(gpuprobe_static PUBLIC . include)
target_link_libraries(gpuprobe_static PUBLIC ${CMAKE_DL_LIBS})
set_target_properties(gpuprobe_static PROPERTIES OUTPUT_NAME gpuprobe)

# Exporting takes other objects. As two units, they add little to the build.
add_library(gpuprobe_shared SHARED)
foreach(unit IN ITEMS startup api)
  _gpuprobe_write_unit("${CMAKE_CURRENT_BINARY_DIR}/units/${unit}.cpp" "${${unit}_sources}")
  target_sources(gpuprobe_shared PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/units/${unit}.cpp")
endforeach()
target_include_directories(gpuprobe_shared PRIVATE . include)
target_compile_definitions(gpuprobe_shared PRIVATE GPUPROBE_SHARED GPUPROBE_EXPORTS)
target_link_libraries(gpuprobe_shared PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(
  gpuprobe_shared
  PROPERTIES
    UNITY_BUILD OFF
    OUTPUT_NAME gpuprobe
    ARCHIVE_OUTPUT_NAME gpuprobe_shared
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # A program then takes only what it calls, and the shared library hides the standard library's
  # templates too.
  target_compile_options(gpuprobe_static PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(gpuprobe_static INTERFACE LINKER:--gc-sections)
  target_link_options(
    gpuprobe_shared
    PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  )
endif()
if(MINGW)
  target_link_options(gpuprobe_static INTERFACE -static)
endif()

# What the programs share beyond the runtime library.
set(
  tool_sources
  ${probe_sources}
  ${helper_sources}
  binary/elf_symbols.cpp
  decide/check_answer.cpp
  decide/fleet.cpp
  decide/fleet_groups.cpp
  decide/framework_diagnosis.cpp
  decide/kernel_baseline.cpp
  decide/kernel_sizes.cpp
  decide/machine_verdicts.cpp
  decide/package_check.cpp
  decide/package_conflicts.cpp
  decide/package_faults.cpp
  decide/package_findings.cpp
  decide/package_needs.cpp
  decide/supposed_driver.cpp
  decide/symbols.cpp
  formats/package_metadata.cpp
  knowledge/frameworks.cpp
  libraries/load_order.cpp
  model/package.cpp
  packages/environment.cpp
  packages/package_index.cpp
)
list(REMOVE_ITEM tool_sources ${startup_sources} ${api_sources} tool/probe.cpp tool/helper.cpp)
list(REMOVE_DUPLICATES tool_sources)
add_library(gpuprobe_tools STATIC ${tool_sources})
target_link_libraries(gpuprobe_tools PUBLIC gpuprobe_static)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # A program then starts sooner, and can be copied to a cluster whose C++ library is older.
  target_compile_options(gpuprobe_tools PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(gpuprobe_tools INTERFACE -static-libstdc++ -static-libgcc)
endif()

foreach(tool IN ITEMS probe helper)
  add_executable(gpuprobe-${tool} tool/${tool}.cpp)
  target_link_libraries(gpuprobe-${tool} PRIVATE gpuprobe_tools)
endforeach()

add_subdirectory(cli)
