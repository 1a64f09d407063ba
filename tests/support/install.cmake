# Installs the build tree BUILD, and moves the result to where the tests look for it.
file(REMOVE_RECURSE "${BUILD}/staging" "${BUILD}/moved préfix")
execute_process(
  COMMAND "${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${BUILD}/staging"
  OUTPUT_QUIET
  COMMAND_ERROR_IS_FATAL ANY
)
file(RENAME "${BUILD}/staging" "${BUILD}/moved préfix")

# The tests link the library as users do. For an instrumented one, a linker script adds the libraries in NEEDS.
if(NEEDS)
  set(library "${BUILD}/moved préfix/lib/libgpuprobe.a")
  file(RENAME "${library}" "${BUILD}/libinstrumented.a")
  file(WRITE "${library}" "INPUT(\"${BUILD}/libinstrumented.a\" ${NEEDS})\n")
endif()
