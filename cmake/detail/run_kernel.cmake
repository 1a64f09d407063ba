# GPUPROBE_RUN_KERNEL: the helper compiles a kernel with the answer's compiler and list, and runs it on
# each GPU.
function(_gpuprobe_run_kernel)
  if(NOT _gp_CUDA_FOUND)
    _gpuprobe_add_finding(
      warning
      "[kernel-not-run] GPUPROBE_RUN_KERNEL is on, but there is no working CUDA compiler."
    )
    return()
  endif()
  _gpuprobe_find_helper(helper)
  if(helper STREQUAL "")
    return()
  endif()
  _gpuprobe_state(data DATA)
  _gpuprobe_state(work WORK)
  execute_process(
    COMMAND "${helper}" kernel "${data}/templates/trial_kernel.cu" "${work}/main" ${_gp_cross}
    RESULT_VARIABLE result
    OUTPUT_VARIABLE log
    ERROR_VARIABLE log
    OUTPUT_STRIP_TRAILING_WHITESPACE
  )
  string(REPLACE "\n" "\n " log "${log}")
  if(result STREQUAL "0")
    _gpuprobe_status("${log}")
  elseif(result STREQUAL "3")
    _gpuprobe_add_finding(warning "${log}")
  else()
    _gpuprobe_add_finding(error "${log}")
  endif()
endfunction()
