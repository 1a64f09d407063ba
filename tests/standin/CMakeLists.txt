# Each stand-in gets a folder of its own, so that a test can put any set of them on the library path.
set(CMAKE_CXX_FLAGS "") # A driver is not instrumented as the product may be.
add_library(standin_machine STATIC machine.cpp)
target_link_libraries(standin_machine PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(standin_machine PUBLIC .)

function(add_standin folder source linux_name windows_name)
  set(target standin_${folder})
  add_library(${target} SHARED ${source})
  target_link_libraries(${target} PRIVATE standin_machine vendor_headers)
  set(output "${PROJECT_BINARY_DIR}/standin/${folder}")
  set_target_properties(
    ${target}
    PROPERTIES
      CXX_VISIBILITY_PRESET default
      LIBRARY_OUTPUT_DIRECTORY "${output}"
      RUNTIME_OUTPUT_DIRECTORY "${output}"
      ARCHIVE_OUTPUT_DIRECTORY "${output}"
  )
  if(WIN32)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${windows_name} PREFIX "")
    target_link_options(${target} PRIVATE -static)
  else()
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${linux_name} SOVERSION 1)
  endif()
  if(folder MATCHES "old")
    target_compile_definitions(${target} PRIVATE STANDIN_OLD)
  endif()
endfunction()

add_standin(cuda cuda.cpp cuda nvcuda)
add_standin(nvml nvml.cpp nvidia-ml nvml)
add_standin(directx directx.cpp dxcore dxcore)
if(NOT WIN32)
  add_standin(old_cuda cuda.cpp cuda nvcuda)
  add_standin(old_nvml nvml.cpp nvidia-ml nvml)
  target_include_directories(
    standin_directx
    SYSTEM
    PRIVATE "${GPUPROBE_DIRECTX_INCLUDE_DIR}/wsl/stubs"
  )
endif()
