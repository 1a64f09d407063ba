# What the target gpuprobe-check runs, in the build folder. The helper may have to be compiled, and only
# those who build this target should wait for that.
include("${CMAKE_CURRENT_LIST_DIR}/load.cmake" NO_POLICY_SCOPE)
_gpuprobe_need_helper(helper)
execute_process(COMMAND "${helper}" check-all "${LIST}" RESULT_VARIABLE result)
if(NOT result STREQUAL "0")
  message(FATAL_ERROR "GpuProbe: the GPU code does not serve the GPUs of this build.")
endif()
