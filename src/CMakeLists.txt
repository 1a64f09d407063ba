# GpuProbe's own build. Each module is a library, and the products name modules.
include("${PROJECT_SOURCE_DIR}/cmake/detail/modules.cmake")
set(src "${CMAKE_CURRENT_SOURCE_DIR}")
set(system posix)
if(WIN32)
  set(system windows)
endif()
file(GLOB_RECURSE all_files CONFIGURE_DEPENDS *pp) # Only so that a new file reconfigures.

add_custom_target(headers COMMENT "Each header compiles alone")

# A folder in which "<module>/file.hpp" is found, and no other module's file. Making links takes a
# privilege on Windows, so there the modules share one.
function(make_include_root out module)
  set(root "${src}")
  if(NOT CMAKE_HOST_WIN32)
    set(root "${PROJECT_BINARY_DIR}/modules/${module}")
    file(MAKE_DIRECTORY "${root}")
    file(CREATE_LINK "${src}/${module}" "${root}/${module}" SYMBOLIC)
  endif()
  set(${out} "${root}" PARENT_SCOPE)
endfunction()

# Adds the library module_<module>, which sees only the modules that its module.hpp names. It leaves
# out main.cpp, and the files that match the patterns after <module>.
function(add_module module)
  _gpuprobe_module_files(files "${src}" ${system} ${module})
  foreach(pattern IN ITEMS /main.cpp ${ARGN})
    list(FILTER files EXCLUDE REGEX "${pattern}")
  endforeach()
  list(TRANSFORM files PREPEND "${src}/" OUTPUT_VARIABLE paths)
  add_library(module_${module} STATIC ${paths})
  set_target_properties(module_${module} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  make_include_root(root ${module})
  target_include_directories(module_${module} PUBLIC "${root}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${src}/${module}/module.hpp")
  _gpuprobe_used_modules(used "${src}" ${module})
  list(TRANSFORM used PREPEND module_)
  target_link_libraries(module_${module} PUBLIC ${used})

  add_library(headers_${module} OBJECT EXCLUDE_FROM_ALL)
  target_include_directories(
    headers_${module}
    PRIVATE "$<TARGET_PROPERTY:module_${module},INCLUDE_DIRECTORIES>"
  )
  set_target_properties(headers_${module} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(headers headers_${module})
  list(FILTER files INCLUDE REGEX "\\.hpp$")
  foreach(header IN LISTS files)
    set(source "${PROJECT_BINARY_DIR}/headers/${header}.cpp")
    file(CONFIGURE OUTPUT "${source}" CONTENT "#include \"${header}\"\n")
    target_sources(headers_${module} PRIVATE "${source}")
  endforeach()
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_compile_options(-ffunction-sections -fdata-sections) # A program takes only what it calls.
endif()

set(modules "")
foreach(product IN ITEMS runtime cmake_probe cmake_helper)
  _gpuprobe_modules(${product}_modules "${src}" ${product})
  list(APPEND modules ${${product}_modules})
endforeach()
list(REMOVE_DUPLICATES modules)
foreach(module IN LISTS modules)
  add_module(${module})
endforeach()
target_include_directories(module_base PUBLIC include)
target_link_libraries(module_base PUBLIC ${CMAKE_DL_LIBS})
if(MINGW)
  target_link_options(module_base INTERFACE -static)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # A program then starts sooner, and can be copied to a cluster whose C++ library is older.
  target_link_options(module_base INTERFACE LINKER:--gc-sections -static-libstdc++ -static-libgcc)
endif()

list(
  TRANSFORM runtime_modules
  REPLACE "^.+$" "$<TARGET_OBJECTS:module_\\0>"
  OUTPUT_VARIABLE objects
)
add_library(gpuprobe_static STATIC ${objects})
set_target_properties(gpuprobe_static PROPERTIES OUTPUT_NAME gpuprobe LINKER_LANGUAGE CXX)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_BUILD_TYPE STREQUAL "MinSizeRel" AND CMAKE_STRIP)
  # The names of its local functions would end up in every program that links it.
  add_custom_command(
    TARGET gpuprobe_static
    POST_BUILD
    COMMAND "${CMAKE_STRIP}" --strip-unneeded "$<TARGET_FILE:gpuprobe_static>"
    VERBATIM
  )
endif()

# The modules that define a function of the API are compiled again, to export it.
set(exporting base gpu startup runtime)
_gpuprobe_module_files(files "${src}" ${system} ${exporting})
_gpuprobe_write_unit("${CMAKE_CURRENT_BINARY_DIR}/shared.cpp" "${files}")
foreach(module IN LISTS exporting)
  list(REMOVE_ITEM objects "$<TARGET_OBJECTS:module_${module}>")
endforeach()
add_library(gpuprobe_shared SHARED "${CMAKE_CURRENT_BINARY_DIR}/shared.cpp" ${objects})
target_include_directories(gpuprobe_shared PRIVATE . include)
target_compile_definitions(gpuprobe_shared PRIVATE GPUPROBE_SHARED GPUPROBE_EXPORTS)
target_link_libraries(gpuprobe_shared PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(
  gpuprobe_shared
  PROPERTIES
    OUTPUT_NAME gpuprobe
    ARCHIVE_OUTPUT_NAME gpuprobe_shared
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # It hides the standard library's templates too.
  target_link_options(
    gpuprobe_shared
    PRIVATE LINKER:--gc-sections "LINKER:--version-script=${src}/exports.map"
  )
endif()

foreach(tool IN ITEMS probe helper)
  add_executable(gpuprobe-${tool} cmake_${tool}/main.cpp)
  target_link_libraries(gpuprobe-${tool} PRIVATE module_cmake_${tool})
endforeach()

add_subdirectory(cli)
