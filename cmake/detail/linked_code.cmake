# What the lists of its libraries mean for a program. Runs when every target's list is final.

# Tells each user of the project's kernel libraries what those are compiled for. Its property
# _GPUPROBE_LINKED_LISTS gets each list, with commas, or "build" for the build's own or an unreadable one.
function(_gpuprobe_hand_up_lists targets)
  set(keys "")
  foreach(target IN LISTS targets)
    get_property(has_kernels TARGET ${target} PROPERTY _GPUPROBE_HAS_KERNELS)
    if(NOT has_kernels)
      continue()
    endif()
    _gpuprobe_property(list TARGET ${target} PROPERTY _GPUPROBE_COMPILED)
    string(REPLACE ";" "," key "${list}")
    if(key STREQUAL "")
      set(key build)
    endif()
    if(NOT DEFINED "libraries ${key}")
      list(APPEND keys "${key}")
    endif()
    list(APPEND "libraries ${key}" ${target})
  endforeach()
  foreach(key IN LISTS keys)
    set(variable "libraries ${key}")
    _gpuprobe_all_users(users "${${variable}}")
    foreach(user IN LISTS users)
      set_property(TARGET ${user} APPEND PROPERTY _GPUPROBE_LINKED_LISTS "${key}")
    endforeach()
  endforeach()
endfunction()

# A test needs a GPU for its program's list. One without kernels of its own needs one on which any of
# its libraries runs.
function(_gpuprobe_finish_test program)
  _gpuprobe_property(subfolder TARGET ${program} PROPERTY _GPUPROBE_SUBFOLDER)
  _gpuprobe_property(lists TARGET ${program} PROPERTY _GPUPROBE_LINKED_LISTS)
  get_property(has_kernels TARGET ${program} PROPERTY _GPUPROBE_HAS_KERNELS)
  if(
    subfolder STREQUAL ""
    AND NOT has_kernels
    AND NOT lists STREQUAL ""
    AND NOT "build" IN_LIST lists
  )
    string(REPLACE "," ";" union "${lists}")
    set(records "")
    _gpuprobe_record(records OWN_CUDA_LIST "${union}")
    _gpuprobe_add_variant(name "${records}" ${program})
    set(subfolder /${name})
  endif()
  set_property(TARGET ${program} PROPERTY _GPUPROBE_TEST_SUBFOLDER "${subfolder}")
endfunction()

# Has each source of <target> that is written in <lang> say, in its object, that it is for some GPUs only.
# <kind> is "group" or "library", and <among> the list on which the whole works with or without it.
function(_gpuprobe_mark_optional target lang kind among)
  _gpuprobe_state(data DATA)
  string(MD5 name "${kind} ${among}")
  string(SUBSTRING "${name}" 0 8 name)
  set(header "${CMAKE_BINARY_DIR}/gpuprobe/src/optional_${name}.h")
  _gpuprobe_first_time(new OPTIONAL_MARK_${name})
  if(new)
    configure_file("${data}/templates/optional_mark.h.in" "${header}" @ONLY NO_SOURCE_PERMISSIONS)
  endif()
  _gpuprobe_literal(header "${header}")
  set(option "$<IF:$<${lang}_COMPILER_ID:NVIDIA>,--pre-include,--include>=${header}")
  set_property(
    TARGET ${target}
    APPEND
    PROPERTY COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${lang}>:${option}>"
  )
endfunction()

# Marks the kernel groups, and the libraries that were given other GPUs than the build on purpose, so that
# no check takes their code for stale.
function(_gpuprobe_mark_optional_code targets builds_list)
  foreach(target IN LISTS targets)
    _gpuprobe_property(owner TARGET ${target} PROPERTY _GPUPROBE_OWNER)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(planned_apart TARGET ${target} PROPERTY _GPUPROBE_PLANNED_APART)
    get_property(for_some TARGET ${target} PROPERTY _GPUPROBE_FOR_SOME_GPUS)
    if(NOT owner STREQUAL "")
      _gpuprobe_property(among TARGET ${owner} PROPERTY _GPUPROBE_COMPILED)
      if(among STREQUAL "")
        set(among "${builds_list}")
      endif()
      _gpuprobe_mark_optional(${target} CUDA group "${among}")
    elseif((planned_apart OR for_some) AND NOT type STREQUAL "EXECUTABLE")
      _gpuprobe_property(list TARGET ${target} PROPERTY _GPUPROBE_COMPILED)
      if(NOT list STREQUAL builds_list)
        _gpuprobe_mark_optional(${target} CUDA library "${builds_list}")
      endif()
      _gpuprobe_property(list TARGET ${target} PROPERTY HIP_ARCHITECTURES)
      if(NOT list STREQUAL "" AND NOT list STREQUAL "$CACHE{GpuProbe_HIP_ARCHITECTURES}")
        _gpuprobe_mark_optional(${target} HIP library "$CACHE{GpuProbe_HIP_ARCHITECTURES}")
      endif()
    endif()
  endforeach()
endfunction()

function(_gpuprobe_finish_programs targets builds_list)
  _gpuprobe_mark_optional_code("${targets}" "${builds_list}")
  _gpuprobe_hand_up_lists("${targets}")
  _gpuprobe_state(tests TEST_PROGRAMS)
  list(REMOVE_DUPLICATES tests)
  foreach(program IN LISTS tests)
    if(TARGET ${program})
      _gpuprobe_resolve_alias(program)
      _gpuprobe_finish_test(${program})
    endif()
  endforeach()
  _gpuprobe_ask_about_variants() # Only for their files: their code has been judged.
endfunction()
