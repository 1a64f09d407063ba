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
  cmake_parse_arguments(PARSE_ARGV 1 all "" "" "")
  set(
    keywords
    NO_SPILLS
    KERNEL
    THREADS
    SHARED_MEMORY
    BLOCKS_PER_SM
  )
  _gpuprobe_take_exceptions(exceptions all_UNPARSED_ARGUMENTS "${keywords}")
  list(POP_FRONT keywords option)
  cmake_parse_arguments(arg "${option}" "${keywords}" "ON" ${all_UNPARSED_ARGUMENTS})
  if(
    DEFINED arg_UNPARSED_ARGUMENTS
    OR DEFINED arg_KEYWORDS_MISSING_VALUES
    OR NOT DEFINED arg_KERNEL
    OR exceptions STREQUAL "NOTFOUND"
    OR (DEFINED arg_THREADS AND NOT arg_THREADS MATCHES "^[1-9][0-9]*$")
    OR (DEFINED arg_BLOCKS_PER_SM AND NOT arg_BLOCKS_PER_SM MATCHES "^[1-9][0-9]*$")
    OR (DEFINED arg_SHARED_MEMORY AND NOT arg_SHARED_MEMORY MATCHES "^[0-9.]+ ?[A-Za-z]*$")
  )
    message(
      FATAL_ERROR
      "gpuprobe_expect_launch: cannot use \"${ARGN}\". Write, for example: gpuprobe_expect_launch(${target} KERNEL gemm THREADS 512 SHARED_MEMORY 100KiB ON H100)"
    )
  endif()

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
