# How the tests of gpuprobe_add_test() share the GPUs. CTest takes one resource file, and ours must not stand
# in the way of the project's. Which there is shows only at the end, so the tests get generator expressions.

function(_gpuprobe_share_gpus test gpus percent)
  set(prefix "$<TARGET_PROPERTY:GpuProbe::runtime,_GPUPROBE_TESTS")
  set_tests_properties(
    "${test}"
    PROPERTIES
      RESOURCE_GROUPS "$<$<NOT:$<BOOL:${prefix}_LOCK>>>:${gpus},gpus:${percent}>"
      RESOURCE_LOCK "${prefix}_LOCK>"
      FIXTURES_REQUIRED "${prefix}_FIXTURE>"
  )
  _gpuprobe_state(most MOST_TEST_GPUS)
  if(NOT most OR gpus GREATER most)
    set_property(GLOBAL PROPERTY _GPUPROBE_MOST_TEST_GPUS ${gpus})
  endif()
  set(script "${CMAKE_BINARY_DIR}/gpuprobe/resources.cmake")
  _gpuprobe_property(included DIRECTORY PROPERTY TEST_INCLUDE_FILES)
  if(NOT script IN_LIST included)
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
  endif()
endfunction()

# Sets `groups` to the resources that the project's own tests under <directory> ask for, and `fixture` to
# that of a test that generates their file. Before 3.28, CMake shows only the tests of the top directory.
function(_gpuprobe_find_projects_resources directory)
  set(where "")
  set(children "")
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.28)
    set(where DIRECTORY "${directory}")
    _gpuprobe_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  endif()
  _gpuprobe_property(tests DIRECTORY "${directory}" PROPERTY TESTS)
  foreach(test IN LISTS tests)
    get_test_property("${test}" RESOURCE_GROUPS ${where} asked)
    get_test_property("${test}" GENERATED_RESOURCE_SPEC_FILE ${where} file)
    if(asked AND NOT asked MATCHES "_GPUPROBE_")
      string(APPEND groups ";${asked}")
    endif()
    if(file)
      get_test_property("${test}" FIXTURES_SETUP ${where} fixture)
    endif()
  endforeach()
  foreach(child IN LISTS children)
    _gpuprobe_find_projects_resources("${child}")
  endforeach()
  set(groups "${groups}" PARENT_SCOPE)
  set(fixture "${fixture}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_finish_test_resources)
  set(groups "")
  set(fixture "")
  _gpuprobe_find_projects_resources("${CMAKE_SOURCE_DIR}")
  string(REGEX REPLACE "[;,]gpus:" "" others "${groups}")
  _gpuprobe_variable(file CTEST_RESOURCE_SPEC_FILE)
  set(shares TRUE)
  if(EXISTS "${file}")
    file(READ "${file}" text)
    string(REGEX MATCH "\"gpus\"" shares "${text}")
  elseif(
    (NOT fixture STREQUAL "" AND others STREQUAL groups)
    OR (fixture STREQUAL "" AND others MATCHES ":")
  )
    set(shares FALSE)
  endif()
  if(shares)
    set_property(TARGET GpuProbe::runtime PROPERTY _GPUPROBE_TESTS_FIXTURE "${fixture}")
  else() # The file will have no GPUs, so our tests take turns.
    set_property(TARGET GpuProbe::runtime PROPERTY _GPUPROBE_TESTS_LOCK gpuprobe_gpus)
  endif()

  # Our file is written when CTest starts, because the build machine may have had no GPU.
  set(folder "${CMAKE_BINARY_DIR}/gpuprobe")
  if(NOT shares OR NOT fixture STREQUAL "" OR CMAKE_CROSSCOMPILING)
    file(WRITE "${folder}/resources.cmake" "")
    return()
  endif()
  _gpuprobe_need_helper(helper)
  _gpuprobe_state(gpus MOST_TEST_GPUS)
  _gpuprobe_state(data DATA)
  configure_file(
    "${data}/templates/resources.cmake.in"
    "${folder}/resources.cmake"
    @ONLY
    NO_SOURCE_PERMISSIONS
  )
endfunction()
