add_executable(
  unit_tests
  main.cpp
  assessment.cpp
  binary.cpp
  build.cpp
  coverage.cpp
  delivery.cpp
  devices.cpp
  diagnosis.cpp
  features.cpp
  images.cpp
  json.cpp
  kernel_groups.cpp
  library_versions.cpp
  names.cpp
  packages.cpp
  pattern.cpp
  plan.cpp
  plan_properties.cpp
  precedence.cpp
  profiles.cpp
  ptxas.cpp
  records.cpp
  schedulers.cpp
  startup.cpp
  targets.cpp
  text.cpp
  toolchain.cpp
)
target_link_libraries(unit_tests PRIVATE module_cli nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE GPUPROBE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_include_directories(unit_tests SYSTEM PRIVATE "${GPUPROBE_DOCTEST_INCLUDE_DIR}")
# doctest's header is slow to read, so the files are compiled together.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON)
set_source_files_properties(main.cpp vendor_headers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(TARGET standin_machine)
  target_sources(unit_tests PRIVATE vendor_headers.cpp)
  target_link_libraries(unit_tests PRIVATE vendor_headers)
endif()
set(newest "${GPUPROBE_DEV_TOOLS}/nvcc-13.5/lib/python3/site-packages/nvidia/cu13")
if(EXISTS "${newest}/include/cuda_occupancy.h")
  target_sources(unit_tests PRIVATE occupancy.cpp)
  set_source_files_properties(occupancy.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Only that header is taken from there.
  configure_file("${newest}/include/cuda_occupancy.h" newest/cuda_occupancy.h COPYONLY)
  target_include_directories(unit_tests SYSTEM BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/newest")
else()
  add_missing_test(occupancy "nvcc 13.5")
endif()
add_test(NAME unit COMMAND unit_tests --source-file-exclude=*ptxas.cpp)

foreach(version IN ITEMS 12.4 12.9 13.0 13.5)
  set(root "${GPUPROBE_DEV_TOOLS}/nvcc-${version}")
  if(version STREQUAL "13.5")
    set(root "${newest}")
  endif()
  if(NOT EXISTS "${root}/bin/nvcc")
    add_missing_test(ptxas-${version} "nvcc ${version}")
    continue()
  endif()
  add_test(NAME ptxas-${version} COMMAND unit_tests --source-file=*ptxas.cpp)
  set_tests_properties(ptxas-${version} PROPERTIES ENVIRONMENT "NVCC=${root}/bin/nvcc")
endforeach()
