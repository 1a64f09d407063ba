# Targets that compile HIP as C++, through hip::device of ROCm's own package or through hipcc.

# Gives the architectures in the C++ flags of <target>: OFF when it uses hip::device and they name none, and
# nothing for a target that has nothing to do with HIP.
function(_gpuprobe_hip_list_in_flags out target)
  _gpuprobe_target_flags(flags ${target} CXX)
  string(REGEX MATCHALL "-(offload-arch|amdgpu-target|cuda-gpu-arch)=gfx[^ ;]+" list "${flags}")
  string(REGEX MATCHALL "gfx[^,;]+" list "${list}")
  _gpuprobe_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  if(list STREQUAL "" AND "hip::device" IN_LIST libraries)
    if(NOT TARGET hip::device) # It was found in another directory.
      _gpuprobe_variable_at(list ${target} GPU_TARGETS)
    endif()
    if(list STREQUAL "")
      set(list OFF)
    endif()
  endif()
  list(REMOVE_DUPLICATES list)
  set(${out} "${list}" PARENT_SCOPE)
endfunction()

# As the C++ compiler, hipcc compiles every source for the GPU, and reads none of CMake's variables.
function(_gpuprobe_check_hipcc_has_a_list targets)
  _gpuprobe_variable(compiler CMAKE_CXX_COMPILER)
  set(list "$CACHE{GpuProbe_HIP_ARCHITECTURES}")
  if(NOT compiler MATCHES "(^|/)hipcc[^/]*$" OR NOT list MATCHES "^gfx")
    return()
  endif()
  foreach(target IN LISTS targets)
    get_property(has_hip TARGET ${target} PROPERTY _GPUPROBE_HAS_HIP)
    if(has_hip)
      return()
    endif()
  endforeach()
  list(TRANSFORM list PREPEND --offload-arch=)
  list(JOIN list " " flags)
  _gpuprobe_add_finding(
    warning
    "[list-not-applied] the C++ compiler is hipcc and gets no architecture, so it guesses from this machine\n fix: Configure with -DCMAKE_CXX_FLAGS=\"${flags}\"."
  )
endfunction()
