# Evaluates a project's generator expressions while that is still being configured. See
# cmake/detail/evaluate.cmake, which writes the file INPUT.
cmake_minimum_required(VERSION 3.22...4.0)
project(GpuProbeEvaluate LANGUAGES NONE)

# An expression is evaluated for a language only if that is enabled. Nothing is compiled here, so CMake is
# told that it knows these compilers already.
foreach(lang IN ITEMS CUDA CXX)
  file(
    WRITE "${CMAKE_PLATFORM_INFO_DIR}/CMake${lang}Compiler.cmake"
    "set(CMAKE_${lang}_COMPILER \"\${CMAKE_COMMAND}\")
     set(CMAKE_${lang}_COMPILER_LOADED 1)
     set(CMAKE_${lang}_COMPILER_WORKS 1)
     set(CMAKE_${lang}_INFORMATION_LOADED 1)"
  )
  enable_language(${lang})
endforeach()

# Stands in for the project's target <name>. As <name>.uses it has what its libraries give it.
function(stand_in name type)
  string(REPLACE "_LIBRARY" "" type "${type}")
  if(type STREQUAL "EXECUTABLE")
    add_executable(${name} IMPORTED)
  elseif(type MATCHES "^(STATIC|SHARED|MODULE|OBJECT|UNKNOWN)$")
    add_library(${name} ${type} IMPORTED)
  else()
    add_library(${name} INTERFACE IMPORTED)
  endif()
  foreach(file IN ITEMS LOCATION IMPLIB OBJECTS)
    set_property(TARGET ${name} PROPERTY IMPORTED_${file} "${CMAKE_BINARY_DIR}/${name}")
  endforeach()
  add_library(${name}.uses INTERFACE IMPORTED)
endfunction()

function(evaluate key target lang expression)
  file(
    GENERATE OUTPUT "${VALUES}/${key}"
    CONTENT "${expression}"
    CONDITION "$<COMPILE_LANGUAGE:${lang}>"
    TARGET ${target}
  )
endfunction()

include("${INPUT}")
