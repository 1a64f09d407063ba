#[=[
Gives GpuProbe's choice of architectures to a project that has never heard of it:

  cmake -B build -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES=<prefix>/share/cmake/GpuProbe/Inject.cmake

Before CMake 3.24, use -DCMAKE_PROJECT_INCLUDE_BEFORE=... instead.
#]=]
get_property(_gpuprobe_injected GLOBAL PROPERTY _GPUPROBE_INJECTED)
if(NOT _gpuprobe_injected)
  set_property(GLOBAL PROPERTY _GPUPROBE_INJECTED TRUE)
  # It is not REQUIRED, because the project may have no GPU code. The end of the configure knows.
  find_package(
    GpuProbe
    QUIET
    PATHS "${CMAKE_CURRENT_LIST_DIR}"
    NO_DEFAULT_PATH
    NO_CMAKE_FIND_ROOT_PATH
  )
  if(NOT GpuProbe_FOUND)
    message(STATUS "${GpuProbe_NOT_FOUND_MESSAGE}")
  endif()
endif()
unset(_gpuprobe_injected)
