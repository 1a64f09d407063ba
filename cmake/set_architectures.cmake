#[=[
gpuprobe_set_architectures(<target> [TARGETS <entry>...] [SPECIALIZE OFF|FAMILY|ARCH] [AVOID <gpu>...])

Gives one target a list of its own, planned as the build's is. TARGETS takes what GPUPROBE_TARGETS
does, and defaults to it. The GPUs after AVOID get older code or PTX. The target's gpu_config.h and
CHECK_BINARY follow that list.
#]=]
function(gpuprobe_set_architectures target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SPECIALIZE" "TARGETS;AVOID")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES OR ARGC LESS 3)
    message(
      FATAL_ERROR
      "gpuprobe_set_architectures: cannot use \"${ARGN}\". Write, for example: gpuprobe_set_architectures(${target} TARGETS H100 SPECIALIZE ARCH)"
    )
  endif()
  _gpuprobe_check_target(gpuprobe_set_architectures target)
  # A target that has a list from ARCHITECTURES_VARIABLE keeps its GPUs.
  _gpuprobe_property(list TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  _gpuprobe_list_is_among(for_some_gpus "${list}" LISTS_FOR_SOME_GPUS)
  if(
    for_some_gpus
    AND NOT DEFINED arg_TARGETS
    AND NOT list STREQUAL "$CACHE{GpuProbe_CUDA_ARCHITECTURES}"
  )
    set(arg_TARGETS "${list}")
  elseif(DEFINED arg_AVOID AND NOT DEFINED arg_TARGETS)
    # A compiler's bug is there whoever has chosen the list.
    _gpuprobe_ask_about_build()
    include("${_gp_answer}")
    if(_gp_CUDA_source STREQUAL "own_list" AND NOT _gp_as_cmake STREQUAL "")
      set(arg_TARGETS "${_gp_as_cmake}")
    endif()
  endif()
  if(DEFINED arg_TARGETS AND arg_SPECIALIZE MATCHES "^(ARCH|arch)$")
    string(REGEX REPLACE "\\\\?;" "," key "${arg_TARGETS}")
    _gpuprobe_state(specialized "SPECIALIZED_${key}")
    if(NOT specialized STREQUAL "")
      set(arg_TARGETS "${specialized}")
    endif()
  endif()
  set(records "")
  if(DEFINED arg_AVOID)
    string(REPLACE "\\;" ";" entries "${arg_AVOID}")
    _gpuprobe_record(records AVOID "${entries}")
  endif()
  if(DEFINED arg_TARGETS)
    string(REPLACE "\\;" ";" entries "${arg_TARGETS}")
    _gpuprobe_record(records GPUPROBE_TARGETS "${entries}")
    _gpuprobe_record(records CUDA_LIST "")
    _gpuprobe_record(records FOLDERS "${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
  if(DEFINED arg_SPECIALIZE)
    _gpuprobe_record(records GPUPROBE_SPECIALIZE "${arg_SPECIALIZE}")
  endif()
  _gpuprobe_ask("${records}")
  include("${_gp_answer}")
  _gpuprobe_collect_findings()
  _gpuprobe_show_findings()
  if(
    _gp_CUDA_source STREQUAL "own_list"
    AND arg_SPECIALIZE
    AND NOT _gp_CUDA_value MATCHES "[0-9][af]"
  )
    message(
      WARNING
      "gpuprobe_set_architectures: SPECIALIZE has no effect on ${target}, because the list ${_gp_CUDA_value} is ${_gp_CUDA_origin}. Name the GPUs in GPUPROBE_TARGETS in its place, or after TARGETS in this call."
    )
  endif()
  set(names_amd FALSE)
  if(DEFINED arg_TARGETS AND _gp_HIP_source STREQUAL "named_targets")
    set(names_amd TRUE)
    set_target_properties(
      ${target}
      PROPERTIES HIP_ARCHITECTURES "${_gp_HIP_value}" _GPUPROBE_CHOSEN_FOR_HIP TRUE
    )
  endif()
  if(NOT _gp_CUDA_value STREQUAL "")
    if(NOT names_amd OR _gp_CUDA_source STREQUAL "named_targets")
      _gpuprobe_status("${target} is built for ${_gp_CUDA_value}")
    endif()
    set_target_properties(
      ${target}
      PROPERTIES CUDA_ARCHITECTURES "${_gp_CUDA_value}" _GPUPROBE_CHOSEN "${_gp_CUDA_value}"
    )
  endif()
  set_property(TARGET ${target} PROPERTY _GPUPROBE_RECORDS "${records}")
endfunction()
