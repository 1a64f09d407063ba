#[=[
gpuprobe_expect_launch(<target> KERNEL <regex> [THREADS <n>] [SHARED_MEMORY <size>] [BLOCKS_PER_SM <n>]
                       [NO_SPILLS] [ON <gpu>...] [EXCEPT <regex>... [ON <gpu>...]]...)

Fails the build when a kernel whose name matches cannot be launched so on one of the build's GPUs, or on
one of those after ON. It implies CHECK_BINARY.

THREADS        The threads of a block.
SHARED_MEMORY  Its dynamic shared memory.
BLOCKS_PER_SM  The blocks that must fit on one multiprocessor at a time.
NO_SPILLS      Forbids spilled registers.
EXCEPT         Leaves out the kernels whose names match, on the GPUs after its own ON or on all.
#]=]
function(gpuprobe_expect_launch target)
  _gpuprobe_check_target(gpuprobe_expect_launch target)
  _gpuprobe_use(binary_checks kernel_rules)
  set(arguments "${ARGN}")
  _gpuprobe_hide_list_syntax(arguments)
  set(keywords KERNEL THREADS SHARED_MEMORY BLOCKS_PER_SM)
  _gpuprobe_take_exceptions(exceptions arguments "${keywords};NO_SPILLS")
  cmake_parse_arguments(arg "NO_SPILLS" "${keywords}" "ON" ${arguments})
  _gpuprobe_fault_of_launch(fault)
  if(NOT fault STREQUAL "")
    _gpuprobe_show_list_syntax(fault)
    message(
      FATAL_ERROR
      "gpuprobe_expect_launch: ${fault}. Write, for example: gpuprobe_expect_launch(${target} KERNEL gemm THREADS 512 SHARED_MEMORY 100KiB ON H100)"
    )
  endif()
  _gpuprobe_show_list_syntax(arg_KERNEL)

  set(records "")
  foreach(keyword IN LISTS keywords)
    if(DEFINED arg_${keyword})
      _gpuprobe_record(records ${keyword} "${arg_${keyword}}")
    endif()
  endforeach()
  if(arg_NO_SPILLS)
    _gpuprobe_record(records NO_SPILLS ON)
  endif()
  if(DEFINED arg_ON)
    _gpuprobe_named_gpus(gpus "${arg_ON}")
    _gpuprobe_record(records ON "${gpus}")
  endif()
  set_property(TARGET ${target} APPEND_STRING PROPERTY _GPUPROBE_LAUNCHES "${records}${exceptions}")
  _gpuprobe_add_binary_check(${target})
endfunction()

# What is wrong with the arguments that the caller has parsed; nothing when they are right.
function(_gpuprobe_fault_of_launch out)
  set(fault "")
  foreach(keyword IN ITEMS THREADS BLOCKS_PER_SM)
    if(DEFINED arg_${keyword} AND NOT arg_${keyword} MATCHES "^[1-9][0-9]*$")
      set(fault "${keyword} is \"${arg_${keyword}}\", and takes one whole number")
    endif()
  endforeach()
  if(DEFINED arg_SHARED_MEMORY AND NOT arg_SHARED_MEMORY MATCHES "^[0-9.]+ ?[A-Za-z]*$")
    set(fault "SHARED_MEMORY is \"${arg_SHARED_MEMORY}\", and takes a size")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    set(fault "${arg_KEYWORDS_MISSING_VALUES} has no value")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    set(fault "\"${arg_UNPARSED_ARGUMENTS}\" belongs to no keyword")
  elseif(NOT DEFINED arg_KERNEL)
    set(fault "KERNEL is missing")
  elseif(exceptions STREQUAL "NOTFOUND")
    set(fault "an EXCEPT has no pattern, or its ON no GPU")
  endif()
  foreach(keyword IN LISTS keywords ITEMS ON)
    if(";${arguments};" MATCHES ";${keyword};(.*;)?${keyword};")
      set(fault "${keyword} is given twice, and each launch needs a call of its own")
    endif()
  endforeach()
  set(${out} "${fault}" PARENT_SCOPE)
endfunction()
