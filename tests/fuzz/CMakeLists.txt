# libFuzzer targets. The fuzz preset compiles everything with the sanitizers.
set(GPUPROBE_FUZZ_RUNS 20000 CACHE STRING "Inputs for each binary format")
set(corpus "${CMAKE_CURRENT_BINARY_DIR}/corpus")

add_test(NAME seeds COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make_seeds.sh" "${corpus}")
set_tests_properties(seeds PROPERTIES FIXTURES_SETUP seeds)

foreach(
  name
  IN
  ITEMS archive elf fatbin hip_bundle image kernels loader_cache metadata pattern pe profile targets
)
  if(name MATCHES "profile|targets")
    add_executable(fuzz_${name} ${name}.cpp)
    math(EXPR runs "${GPUPROBE_FUZZ_RUNS} / 10") # They search the table of names, which is slow here.
  elseif(name MATCHES "image|kernels|loader_cache|metadata|pattern")
    add_executable(fuzz_${name} ${name}.cpp)
    set(runs ${GPUPROBE_FUZZ_RUNS})
  else()
    add_executable(fuzz_${name} binary.cpp)
    set(runs ${GPUPROBE_FUZZ_RUNS})
    target_compile_definitions(fuzz_${name} PRIVATE FUZZ_FORMAT="${name}")
  endif()
  target_link_libraries(fuzz_${name} PRIVATE module_check module_build module_runtime)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(megabytes 64)
  if(name STREQUAL "hip_bundle")
    set(megabytes 130) # libzstd may reserve a window of 128 MiB.
  endif()
  add_test(
    NAME fuzz/${name}
    COMMAND
      fuzz_${name} -seed=1 -runs=${runs} -timeout=10 -malloc_limit_mb=${megabytes}
      "${corpus}/${name}"
  )
  set_tests_properties(fuzz/${name} PROPERTIES FIXTURES_REQUIRED seeds)
endforeach()
