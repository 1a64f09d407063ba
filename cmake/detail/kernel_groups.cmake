# The groups of gpuprobe_add_kernels(). Each is an object library with a list of its own. It is made at
# the end of the directory, when its owner's list and flags are known, and only if a GPU takes it.
_gpuprobe_use(link_graph source_trial target_flags variants)

function(
  _gpuprobe_note_group
  owner
  name
  sources
  question
  needs
)
  set(paths "")
  foreach(source IN LISTS sources)
    get_filename_component(path "${source}" ABSOLUTE)
    get_property(generated SOURCE "${source}" PROPERTY GENERATED)
    if(generated OR source MATCHES "\\$<")
      set(path "${source}")
    elseif(NOT EXISTS "${path}")
      # CMake would notice only on a machine whose GPUs take the group.
      message(FATAL_ERROR "gpuprobe_add_kernels: the source ${path} does not exist.")
    endif()
    list(APPEND paths "${path}")
  endforeach()
  if(NOT question MATCHES "^CHECKED_FILE") # A wrong word is reported at the call.
    _gpuprobe_ask("${question}")
    include("${_gp_answer}")
    _gpuprobe_collect_findings()
  endif()

  get_property(has_groups TARGET ${owner} PROPERTY _GPUPROBE_GROUPS SET)
  if(NOT has_groups)
    set_property(TARGET ${owner} APPEND PROPERTY LINK_LIBRARIES GpuProbe::config)
  endif()
  set_property(TARGET ${owner} APPEND PROPERTY _GPUPROBE_GROUPS ${name})
  set_property(TARGET ${owner} PROPERTY _GPUPROBE_SOURCES_OF_${name} "${paths}")
  set_property(TARGET ${owner} PROPERTY _GPUPROBE_QUESTION_OF_${name} "${question}")
  set_property(TARGET ${owner} PROPERTY _GPUPROBE_NEEDS_OF_${name} "${needs}")
  get_property(any_waits DIRECTORY PROPERTY _GPUPROBE_WAITING_GROUPS SET)
  if(NOT any_waits)
    cmake_language(DEFER CALL _gpuprobe_make_groups)
  endif()
  set_property(DIRECTORY APPEND PROPERTY _GPUPROBE_WAITING_GROUPS "${owner} ${name}")
endfunction()

function(_gpuprobe_list_for_group out owner name)
  _gpuprobe_list_records(records ${owner} TRUE FALSE)
  _gpuprobe_target_flags(flags ${owner} CUDA)
  _gpuprobe_record(records OWN_FLAGS "${flags}")
  _gpuprobe_property(question TARGET ${owner} PROPERTY _GPUPROBE_QUESTION_OF_${name})
  set(_gp_qualified "")
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    _gpuprobe_add_finding(
      note
      "the kernel groups of ${owner} are left out, because CUDA is not enabled"
    )
  elseif(question MATCHES "^CHECKED_FILE")
    _gpuprobe_usage_records(usage ${owner} "" "")
    _gpuprobe_try_source("${owner} ${name}" "${records}${question}${usage}")
  else()
    _gpuprobe_ask("${records}${question}")
    include("${_gp_answer}")
    _gpuprobe_collect_findings()
  endif()
  set(${out} "${_gp_qualified}" PARENT_SCOPE)
endfunction()

# Architectures in this directory's CMAKE_CUDA_FLAGS, where find_package(Torch) puts them, would reach the
# groups too. So they become options of its other targets. Sets <out> to the flags that are left.
function(_gpuprobe_move_architectures_to_targets out)
  _gpuprobe_architecture_flag_pattern(pattern)
  string(REGEX MATCHALL "${pattern}" moved "${CMAKE_CUDA_FLAGS}")
  string(REGEX REPLACE "${pattern}" " " kept "${CMAKE_CUDA_FLAGS}")
  set(${out} "${kept}" PARENT_SCOPE)
  if(moved STREQUAL "")
    return()
  endif()
  string(REPLACE ";" "" moved "${moved}")
  _gpuprobe_literal(escaped "${moved}")
  get_property(targets DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(is_group TARGET ${target} PROPERTY _GPUPROBE_OWNER SET)
    if(NOT is_group AND NOT type MATCHES "INTERFACE|UTILITY")
      target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:${moved}>")
      target_link_options(${target} PRIVATE "$<DEVICE_LINK:SHELL:${escaped}>")
    endif()
  endforeach()
endfunction()

function(_gpuprobe_refuse_other_languages owner name)
  get_property(sources TARGET ${owner} PROPERTY _GPUPROBE_SOURCES_OF_${name})
  list(FILTER sources INCLUDE REGEX "^[^$]*\\.(c|cc|cpp|cxx|hip)$")
  foreach(source IN LISTS sources)
    get_property(language SOURCE "${source}" PROPERTY LANGUAGE)
    if(NOT "${language}" STREQUAL "CUDA")
      message(
        FATAL_ERROR
        "gpuprobe_add_kernels: ${source} is not a CUDA source. Name it .cu, or set its property LANGUAGE to CUDA."
      )
    endif()
  endforeach()
endfunction()

# CMake refuses a target without sources, which one that has only groups is when no GPU takes them.
function(_gpuprobe_fill_empty_targets owners)
  set(empty "${CMAKE_BINARY_DIR}/gpuprobe/src/empty.cpp")
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    set(empty "${CMAKE_BINARY_DIR}/gpuprobe/src/empty.cu")
  endif()
  foreach(owner IN LISTS owners)
    _gpuprobe_property(sources TARGET ${owner} PROPERTY SOURCES)
    if(sources STREQUAL "")
      file(CONFIGURE OUTPUT "${empty}" CONTENT "// No GPU of this build takes a kernel group.\n")
      target_sources(${owner} PRIVATE "${empty}")
    endif()
  endforeach()
endfunction()

function(_gpuprobe_make_groups)
  get_property(waiting DIRECTORY PROPERTY _GPUPROBE_WAITING_GROUPS)
  set(any_made FALSE)
  set(owners "")
  _gpuprobe_forget_evaluations()
  foreach(entry IN LISTS waiting)
    string(REPLACE " " ";" entry "${entry}")
    list(POP_FRONT entry owner name)
    list(APPEND owners ${owner})
    _gpuprobe_refuse_other_languages(${owner} ${name})
    _gpuprobe_list_for_group(list ${owner} ${name})
    set_property(TARGET ${owner} PROPERTY _GPUPROBE_LIST_OF_${name} "${list}")
    if(NOT list STREQUAL "")
      set(any_made TRUE)
      set(group ${owner}_kernels_${name})
      get_property(sources TARGET ${owner} PROPERTY _GPUPROBE_SOURCES_OF_${name})
      add_library(${group} OBJECT EXCLUDE_FROM_ALL ${sources})
      set_target_properties(
        ${group}
        PROPERTIES CUDA_ARCHITECTURES "${list}" _GPUPROBE_OWNER ${owner}
      )
      set_property(TARGET ${owner} APPEND PROPERTY SOURCES "$<TARGET_OBJECTS:${group}>")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES owners)
  _gpuprobe_fill_empty_targets("${owners}")
  if(any_made)
    _gpuprobe_move_architectures_to_targets(flags)
    set(CMAKE_CUDA_FLAGS "${flags}" PARENT_SCOPE)
  endif()
  _gpuprobe_show_findings()
endfunction()

# Has <group> compiled as its owner is, but for its own list.
function(_gpuprobe_copy_owners_settings group)
  get_property(owner TARGET ${group} PROPERTY _GPUPROBE_OWNER)
  # gersemi: off
  foreach(property IN ITEMS
      INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FLAGS COMPILE_FEATURES
      LINK_LIBRARIES POSITION_INDEPENDENT_CODE CUDA_STANDARD CUDA_STANDARD_REQUIRED CUDA_EXTENSIONS
      CXX_STANDARD CXX_STANDARD_REQUIRED CXX_EXTENSIONS CUDA_VISIBILITY_PRESET CXX_VISIBILITY_PRESET
      VISIBILITY_INLINES_HIDDEN CUDA_RUNTIME_LIBRARY MSVC_RUNTIME_LIBRARY COMPILE_WARNING_AS_ERROR
      CUDA_COMPILER_LAUNCHER NO_SYSTEM_FROM_IMPORTED FOLDER)
    # gersemi: on
    get_property(is_set TARGET ${owner} PROPERTY ${property} SET)
    if(is_set)
      _gpuprobe_property(value TARGET ${owner} PROPERTY ${property})
      set_property(TARGET ${group} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  _gpuprobe_drop_architecture_options(ignored ${group})
  set_target_properties(${group} PROPERTIES CUDA_SEPARABLE_COMPILATION OFF UNITY_BUILD OFF)

  _gpuprobe_export_symbol(symbol ${owner})
  set_property(TARGET ${group} APPEND PROPERTY COMPILE_DEFINITIONS ${symbol})

  # The owner's generated headers have to be there first.
  _gpuprobe_property(dependencies TARGET ${owner} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  if(dependencies)
    add_dependencies(${group} ${dependencies})
  endif()
  get_property(folder TARGET ${group} PROPERTY BINARY_DIR)
  get_property(owners_folder TARGET ${owner} PROPERTY BINARY_DIR)
  if(folder STREQUAL owners_folder)
    get_property(headers TARGET ${owner} PROPERTY SOURCES)
    list(FILTER headers INCLUDE REGEX "^[^$]*\\.(h|hh|hpp|hxx|cuh|inl|inc)$")
    set_property(TARGET ${group} APPEND PROPERTY SOURCES ${headers})
  endif()
endfunction()

# A device link needs each of its objects for each architecture.
function(_gpuprobe_refuse_separable_compilation owner)
  get_property(separable TARGET ${owner} PROPERTY CUDA_SEPARABLE_COMPILATION)
  _gpuprobe_variable_at(flags ${owner} CMAKE_CUDA_FLAGS)
  _gpuprobe_property(options TARGET ${owner} PROPERTY COMPILE_OPTIONS)
  if(separable OR "${flags};${options}" MATCHES "-(rdc|relocatable-device-code)[= ;]true|-fgpu-rdc")
    set_property(GLOBAL PROPERTY _GPUPROBE_MAY_STOP TRUE)
    _gpuprobe_add_finding(
      error
      "[bad-input] ${owner} has kernel groups and separable compilation, but a device link needs every source for every architecture\n fix: Put the groups into a static library without separable compilation, and link that."
    )
  endif()
endfunction()

# Runs at the end of the configure.
function(_gpuprobe_finish_groups targets)
  foreach(target IN LISTS targets)
    get_property(is_group TARGET ${target} PROPERTY _GPUPROBE_OWNER SET)
    get_property(has_groups TARGET ${target} PROPERTY _GPUPROBE_GROUPS SET)
    if(is_group)
      _gpuprobe_copy_owners_settings(${target})
    elseif(has_groups)
      _gpuprobe_refuse_separable_compilation(${target})
    endif()
  endforeach()
endfunction()

# The records that tell the header of <owner>, or of one of its groups, about all of its groups.
function(_gpuprobe_group_records out owner)
  _gpuprobe_property(records TARGET ${owner} PROPERTY _GPUPROBE_GROUP_RECORDS)
  set(${out} "${records}" PARENT_SCOPE)
  if(NOT records STREQUAL "")
    return()
  endif()
  get_property(names TARGET ${owner} PROPERTY _GPUPROBE_GROUPS)
  _gpuprobe_record(records GROUPS "${names}")
  foreach(name IN LISTS names)
    foreach(key IN ITEMS LIST_OF_${name} NEEDS_OF_${name})
      _gpuprobe_property(value TARGET ${owner} PROPERTY _GPUPROBE_${key})
      _gpuprobe_record(records ${key} "${value}")
    endforeach()
  endforeach()
  set_property(TARGET ${owner} PROPERTY _GPUPROBE_GROUP_RECORDS "${records}")
  set(${out} "${records}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_add_group_variant group owner)
  get_property(list TARGET ${group} PROPERTY CUDA_ARCHITECTURES)
  _gpuprobe_target_flags(flags ${group} CUDA)
  _gpuprobe_group_records(records ${owner})
  _gpuprobe_record(records OWN_CUDA_LIST "${list}")
  _gpuprobe_record(records OWN_FLAGS "${flags}")
  _gpuprobe_record(records FOR_SOME_GPUS ON)
  _gpuprobe_record(records FREE_OF_REQUIREMENTS ON)
  _gpuprobe_add_variant(name "${records}" ${group})
  set_property(TARGET ${group} PROPERTY _GPUPROBE_VARIANT ${name})
endfunction()

# Prints the answer's table of groups by GPUs for each of <targets> that has groups.
function(_gpuprobe_announce_groups targets)
  foreach(target IN LISTS targets)
    get_property(has_groups TARGET ${target} PROPERTY _GPUPROBE_GROUPS SET)
    _gpuprobe_property(name TARGET ${target} PROPERTY _GPUPROBE_VARIANT)
    if(has_groups AND CMAKE_CUDA_COMPILER)
      _gpuprobe_status("what the kernel groups of ${target} give each GPU:")
      foreach(row IN LISTS _gp_${name}_table)
        _gpuprobe_status("  ${row}")
      endforeach()
    endif()
  endforeach()
endfunction()
