#[=[
gpuprobe_require([COMPUTE_CAPABILITY <8.0>] [MEMORY <16GiB>] [SHARED_MEMORY <96KiB>]
                 [DEVICE_COUNT <n>] [CUDA <12.4>]
                 [DRIVER <550>] [CUDNN <9.1>] [NCCL <2.20>] [TENSORRT <10>] [FEATURES <name>...]
                 [RESULT_VARIABLE <var> [REASON_VARIABLE <var>] [ARCHITECTURES_VARIABLE <var>]])

States what the code needs. All failures come in one error. The requirements reach gpu_config.h,
verify() and the startup check, and `portable` shrinks to the GPUs that can meet them.

With RESULT_VARIABLE it only asks, and changes nothing: the result is true when everything that the
build is for meets them. REASON_VARIABLE says why not, and ARCHITECTURES_VARIABLE gets the list for
the GPUs that do.
#]=]
function(gpuprobe_require)
  # The probe reads the requirements, so here they are only told from the variables' names.
  cmake_parse_arguments(
    PARSE_ARGV 0
    arg
    ""
    "RESULT_VARIABLE;REASON_VARIABLE;ARCHITECTURES_VARIABLE"
    ""
  )
  if(NOT DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(
      FATAL_ERROR
      "gpuprobe_require: cannot use \"${ARGN}\". Write, for example: gpuprobe_require(COMPUTE_CAPABILITY 8.0 MEMORY 16GiB)"
    )
  endif()
  list(GET arg_UNPARSED_ARGUMENTS 0 first)
  if(NOT first MATCHES "^[A-Z_]+$")
    message(
      FATAL_ERROR
      "gpuprobe_require: \"${first}\" is no keyword. Write, for example: gpuprobe_require(FEATURES bf16)"
    )
  endif()
  _gpuprobe_need_package(gpuprobe_require)

  if(NOT DEFINED arg_RESULT_VARIABLE)
    if(DEFINED arg_REASON_VARIABLE OR DEFINED arg_ARCHITECTURES_VARIABLE)
      message(
        FATAL_ERROR
        "gpuprobe_require: REASON_VARIABLE and ARCHITECTURES_VARIABLE need RESULT_VARIABLE."
      )
    endif()
    set(before_CUDA "$CACHE{GpuProbe_CUDA_ARCHITECTURES}")
    set(before_HIP "$CACHE{GpuProbe_HIP_ARCHITECTURES}")
    set_property(GLOBAL APPEND PROPERTY _GPUPROBE_REQUIREMENTS ${arg_UNPARSED_ARGUMENTS})
    set_property(GLOBAL PROPERTY _GPUPROBE_MAY_STOP TRUE)
    _gpuprobe_ask_about_build()
    include("${_gp_answer}")
    _gpuprobe_collect_findings()
    _gpuprobe_show_findings()
    _gpuprobe_publish_lists(CUDA HIP)
    _gpuprobe_publish_spellings()
    foreach(lang IN ITEMS CUDA HIP)
      set(now "$CACHE{GpuProbe_${lang}_ARCHITECTURES}")
      if(NOT now STREQUAL before_${lang})
        _gpuprobe_supersede(${lang} "${before_${lang}}")
        if(lang STREQUAL "CUDA" OR NOT _gp_hip_is_incidental)
          _gpuprobe_status("CMAKE_${lang}_ARCHITECTURES=${now} (changed by gpuprobe_require)")
        endif()
      endif()
    endforeach()
    if(CMAKE_SCRIPT_MODE_FILE)
      _gpuprobe_publish_build_files()
    endif()
    return()
  endif()

  set(records "")
  _gpuprobe_record(records ASKED "${arg_UNPARSED_ARGUMENTS}")
  _gpuprobe_ask("${records}")
  include("${_gp_answer}")
  _gpuprobe_collect_findings()
  _gpuprobe_show_findings()
  set(${arg_RESULT_VARIABLE} ${_gp_met} PARENT_SCOPE)
  if(DEFINED arg_REASON_VARIABLE)
    set(${arg_REASON_VARIABLE} "${_gp_reason}" PARENT_SCOPE)
  endif()
  if(DEFINED arg_ARCHITECTURES_VARIABLE)
    set(${arg_ARCHITECTURES_VARIABLE} "${_gp_qualified}" PARENT_SCOPE)
    _gpuprobe_note_list_for_some_gpus("${_gp_qualified}" "${_gp_specialized}")
  endif()
endfunction()
