# The COMPONENTS of find_package(GpuProbe).

# DirectML is looked for only on request: creating its device is slow, and CUDA projects need none.
function(_gpuprobe_find_directml)
  _gpuprobe_environment(sysroot GPUPROBE_SYSROOT)
  if(CMAKE_CROSSCOMPILING OR NOT (CMAKE_HOST_WIN32 OR EXISTS "${sysroot}/dev/dxg"))
    return()
  endif()
  _gpuprobe_ask_about_build() # The helper reads the timeout from its files.
  include("${_gp_answer}")
  if(_gp_failed)
    return()
  endif()
  _gpuprobe_find_helper(helper)
  _gpuprobe_state(work WORK)
  execute_process(COMMAND "${helper}" directml "${work}/main" RESULT_VARIABLE result)
  if(result STREQUAL "0")
    set(GpuProbe_DirectML_FOUND TRUE CACHE INTERNAL "")
    _gpuprobe_amend_request(HAS_DIRECTML ON)
  endif()
endfunction()

# Adds to the request the components that change the answer. Sets <out> if this find is the first to
# name one of them.
function(_gpuprobe_note_components out)
  set(${out} FALSE PARENT_SCOPE)
  foreach(
    component
    IN
    ITEMS HIP cuDNN NCCL TensorRT DirectML
  )
    if(NOT component IN_LIST GpuProbe_FIND_COMPONENTS)
      continue()
    endif()
    _gpuprobe_first_time(first COMPONENT_${component})
    if(NOT first)
      continue()
    elseif(component STREQUAL "DirectML")
      _gpuprobe_find_directml()
    else()
      _gpuprobe_amend_request(WANTS_${component} ON)
    endif()
    set(${out} TRUE PARENT_SCOPE)
  endforeach()
endfunction()

# Sets <out> to why this find fails; empty when it does not.
function(_gpuprobe_why_not_found out)
  _gpuprobe_state(failure FAILURE)
  if(NOT failure STREQUAL "")
    if(GpuProbe_FIND_REQUIRED) # It has an error of its own.
      set(failure " the error above says why.")
    endif()
    set(${out} "GpuProbe:${failure}" PARENT_SCOPE)
    return()
  endif()
  _gpuprobe_state(cause NO_GPU_CAUSE)
  set(advice_CUDA "no working CUDA compiler was found. Name one in CMAKE_CUDA_COMPILER.")
  set(advice_GPU "no usable GPU was found. ${cause}")
  set(
    advice_HIP
    "no working HIP compiler was found. Name one in CMAKE_HIP_COMPILER, or set ROCM_PATH."
  )
  set(advice_DirectML "no adapter gives a DirectML device.")
  foreach(library IN ITEMS cuDNN NCCL TensorRT)
    string(TOUPPER ${library} hint)
    set(
      advice_${library}
      "its header and library were not found. Name their prefix in ${hint}_ROOT."
    )
  endforeach()
  set(missing "")
  foreach(component IN LISTS GpuProbe_FIND_COMPONENTS)
    if(component STREQUAL "Libraries")
      continue()
    elseif(NOT DEFINED advice_${component})
      string(
        APPEND missing
        "\n ${component}: there is no such component. They are CUDA, GPU, cuDNN, NCCL, TensorRT, HIP, DirectML and Libraries."
      )
    elseif(GpuProbe_FIND_REQUIRED_${component} AND NOT GpuProbe_${component}_FOUND)
      string(APPEND missing "\n ${component}: ${advice_${component}}")
    endif()
  endforeach()
  set(${out} "" PARENT_SCOPE)
  if(NOT missing STREQUAL "")
    _gpuprobe_state(unsaid UNSAID)
    set(${out} "Components are missing:${missing}${unsaid}" PARENT_SCOPE)
  endif()
endfunction()
