#[=[
gpuprobe_add_kernels(<target> NAME <name> SOURCES <source>... <condition>)

Adds CUDA sources to <target> that are compiled only for the GPUs that can take them, or not at all.
The condition is one of:

FEATURES <name>..., COMPUTE_CAPABILITY <8.0>, SHARED_MEMORY <size>, CUDA <12.4>
                        Any of these, as in gpuprobe_require().
IF_COMPILES <file>      The GPUs for which that file compiles, with the target's flags.
WRITTEN_FOR <arch>...   For each GPU, the highest of these that runs on it.

The target's gpu_config.h gets GPUPROBE_KERNELS_<name>, which is 0 or 1, and
GPUPROBE_KERNELS_<name>_RUN_ON(cc), with cc as in 90.
#]=]
function(gpuprobe_add_kernels)
  set(requirements FEATURES COMPUTE_CAPABILITY SHARED_MEMORY CUDA)
  cmake_parse_arguments(
    PARSE_ARGV 1
    arg
    ""
    "NAME;IF_COMPILES"
    "SOURCES;WRITTEN_FOR;${requirements}"
  )
  set(needs "")
  foreach(keyword IN LISTS requirements)
    if(DEFINED arg_${keyword})
      list(APPEND needs ${keyword} ${arg_${keyword}})
    endif()
  endforeach()
  set(conditions 0)
  foreach(condition IN ITEMS needs arg_IF_COMPILES arg_WRITTEN_FOR)
    if(${condition})
      math(EXPR conditions "${conditions} + 1")
    endif()
  endforeach()
  set(problem "")
  if(
    DEFINED arg_UNPARSED_ARGUMENTS
    OR DEFINED arg_KEYWORDS_MISSING_VALUES
    OR NOT DEFINED arg_NAME
    OR NOT DEFINED arg_SOURCES
  )
    set(problem "cannot use \"${ARGV}\"")
  elseif(NOT arg_NAME MATCHES "^[A-Za-z0-9_]+$" OR arg_NAME MATCHES "_(RUN_ON|run_on)$")
    set(problem "the NAME \"${arg_NAME}\" cannot be part of a macro's name")
  elseif(NOT conditions EQUAL 1)
    set(problem "it takes exactly one condition: FEATURES and its like, IF_COMPILES or WRITTEN_FOR")
  endif()
  if(NOT problem STREQUAL "")
    message(
      FATAL_ERROR
      "gpuprobe_add_kernels: ${problem}. Write, for example: gpuprobe_add_kernels(app NAME HOPPER SOURCES gemm.cu FEATURES wgmma)"
    )
  endif()
  set(target "${ARGV0}")
  _gpuprobe_check_target(gpuprobe_add_kernels target)
  string(TOUPPER ${arg_NAME} name)
  get_property(type TARGET ${target} PROPERTY TYPE)
  _gpuprobe_property(names TARGET ${target} PROPERTY _GPUPROBE_GROUPS)
  if(type STREQUAL "OBJECT_LIBRARY")
    message(
      FATAL_ERROR
      "gpuprobe_add_kernels: ${target} is an object library, which cannot hold other objects. Name the target that links it."
    )
  elseif(name IN_LIST names)
    message(
      FATAL_ERROR
      "gpuprobe_add_kernels: ${target} has a group ${name} already. Give this one another NAME."
    )
  endif()

  set(question "")
  if(DEFINED arg_IF_COMPILES)
    get_filename_component(file "${arg_IF_COMPILES}" ABSOLUTE)
    _gpuprobe_record(question CHECKED_FILE "${file}")
  elseif(DEFINED arg_WRITTEN_FOR)
    _gpuprobe_record(question WRITTEN_FOR "${arg_WRITTEN_FOR}")
  else()
    _gpuprobe_record(question ASKED "${needs}")
  endif()
  _gpuprobe_use(kernel_groups)
  _gpuprobe_note_group(${target} ${name} "${arg_SOURCES}" "${question}" "${needs}")
  _gpuprobe_show_findings()
endfunction()
