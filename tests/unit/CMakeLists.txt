add_executable(
  unit_tests
  main.cpp
  binary.cpp
  build.cpp
  coverage.cpp
  delivery.cpp
  devices.cpp
  diagnosis.cpp
  json.cpp
  plan.cpp
  plan_properties.cpp
  precedence.cpp
  profiles.cpp
  records.cpp
  startup.cpp
  targets.cpp
  text.cpp
  toolchain.cpp
)
target_link_libraries(unit_tests PRIVATE gpuprobe_tools nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE GPUPROBE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_include_directories(unit_tests SYSTEM PRIVATE "${GPUPROBE_DOCTEST_INCLUDE_DIR}")
# doctest's header is slow to read, so the files are compiled together.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON)
set_source_files_properties(main.cpp vendor_headers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(TARGET standin_machine)
  target_sources(unit_tests PRIVATE vendor_headers.cpp)
  target_link_libraries(unit_tests PRIVATE vendor_headers)
endif()
add_test(NAME unit COMMAND unit_tests)
