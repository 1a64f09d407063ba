# What find_package(GpuProbe) does. Results are cache entries, so that they reach the parent of a
# FetchContent or add_subdirectory() too.

function(_gpuprobe_announce_list lang)
  set(name CMAKE_${lang}_ARCHITECTURES)
  set(list "${_gp_${lang}_value}")
  _gpuprobe_cached(before _GPUPROBE_${lang}_FIRST_ANSWER)
  set(_GPUPROBE_${lang}_FIRST_ANSWER "${list}" CACHE INTERNAL "")
  _gpuprobe_state(standing_aside ${lang}_STANDING_ASIDE)
  if(standing_aside)
    unset(_GPUPROBE_${lang}_FIRST_ANSWER CACHE)
    _gpuprobe_status("${standing_aside}, so the project chooses the architectures")
    return()
  elseif(lang STREQUAL "HIP" AND _gp_hip_is_incidental)
    return() # ROCm merely happens to be installed.
  endif()
  if(NOT list STREQUAL "")
    _gpuprobe_status("${name}=${list} (${_gp_${lang}_origin})")
  endif()
  if(NOT before STREQUAL "" AND NOT before STREQUAL list)
    _gpuprobe_status("${name} changed from ${before} to ${list}")
  endif()
endfunction()

function(_gpuprobe_announce)
  _gpuprobe_status("${_gp_gpus}")
  _gpuprobe_status("${_gp_software}")
  _gpuprobe_announce_list(CUDA)
  _gpuprobe_announce_list(HIP)
endfunction()

# What the first find of a configure does, whichever components it names.
function(_gpuprobe_begin_configure)
  _gpuprobe_prepare_work_folder()
  _gpuprobe_withdraw_offers()
  foreach(
    component
    IN
    ITEMS CUDA GPU cuDNN NCCL TensorRT HIP DirectML
  )
    set(GpuProbe_${component}_FOUND FALSE CACHE INTERNAL "")
  endforeach()
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    # Twice, so that it comes after the calls that the project and the kernel groups defer.
    cmake_language(
      DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
      CALL cmake_language
      DEFER
      CALL _gpuprobe_finish
    )
  endif()
endfunction()

function(_gpuprobe_publish_results)
  foreach(
    name
    IN
    ITEMS CUDA_FOUND CUDA_VERSION GPU_FOUND DEVICE_COUNT HIP_FOUND
  )
    set(GpuProbe_${name} "${_gp_${name}}" CACHE INTERNAL "")
  endforeach()
  set_property(GLOBAL PROPERTY _GPUPROBE_NO_GPU_CAUSE "${_gp_no_gpu_cause}")
  _gpuprobe_publish_libraries()

  # We also look where CMake does not, and it must enable the compiler that the list is for.
  _gpuprobe_environment(named CUDACXX)
  if(
    _gp_CUDA_FOUND
    AND NOT DEFINED CMAKE_CUDA_COMPILER
    AND named STREQUAL ""
    AND NOT CMAKE_GENERATOR MATCHES "Visual Studio"
  )
    set(CMAKE_CUDA_COMPILER "${_gp_compiler}" CACHE FILEPATH "CUDA compiler")
  endif()

  # gpuprobe_require() may still change the header, so one that exists is replaced at the end only.
  set(GpuProbe_CONFIG_HEADER "${CMAKE_BINARY_DIR}/gpuprobe/include/gpu_config.h" CACHE INTERNAL "")
  if(CMAKE_SCRIPT_MODE_FILE OR NOT EXISTS "$CACHE{GpuProbe_CONFIG_HEADER}")
    _gpuprobe_publish_build_files()
  endif()
  _gpuprobe_define_config_target()
endfunction()

# What follows the first answer, once its lists are published.
function(_gpuprobe_apply_first_answer)
  _gpuprobe_publish_spellings()
  variable_watch(hip_INCLUDE_DIR _gpuprobe_give_list_to_hip_package)
  _gpuprobe_state(force FORCE)
  if(force AND NOT "$CACHE{GpuProbe_CUDA_ARCHITECTURES}" STREQUAL "")
    variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _gpuprobe_force_list_into_language)
  endif()
  _gpuprobe_state(injected INJECTED)
  _gpuprobe_state(project_decides PROJECT_DECIDES)
  if(injected AND NOT project_decides)
    _gpuprobe_watch_for_known_projects()
    if(NOT force AND NOT _gp_CUDA_source STREQUAL "own_list")
      variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _gpuprobe_warn_of_rejected_list)
    endif()
  endif()
  _gpuprobe_input(run_kernel GPUPROBE_RUN_KERNEL)
  if(run_kernel)
    _gpuprobe_use(run_kernel)
    _gpuprobe_run_kernel()
  endif()
endfunction()

# The component Libraries: no device, no trial, no list, no header and no output.
function(_gpuprobe_find_libraries)
  _gpuprobe_first_time(first LIBRARIES)
  _gpuprobe_state(request REQUEST)
  if(NOT first OR NOT request STREQUAL "")
    return()
  endif()
  set_property(GLOBAL PROPERTY _GPUPROBE_QUIET TRUE)
  if(NOT CMAKE_SYSTEM_LOADED)
    _gpuprobe_use(toolchain)
    _gpuprobe_preview_toolchain()
  endif()
  _gpuprobe_toolchain_records(request)
  _gpuprobe_record(request ONLY_LIBRARIES ON)
  _gpuprobe_state(work WORK)
  _gpuprobe_run_probe("${work}/libraries" "${request}")
  include("${_gp_answer}")
  if(_gp_failed)
    _gpuprobe_collect_findings()
    return()
  endif()
  _gpuprobe_publish_libraries()
  foreach(i IN LISTS _gp_findings)
    set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_UNSAID "\n ${_gp_text_${i}}")
  endforeach()
endfunction()

# Whether this find names the component Libraries, and none that needs more.
function(_gpuprobe_wants_only_libraries out)
  _gpuprobe_variable(components GpuProbe_FIND_COMPONENTS)
  set(${out} FALSE PARENT_SCOPE)
  if("Libraries" IN_LIST components AND NOT components MATCHES "CUDA|GPU|HIP|DirectML")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Errors stop a REQUIRED find. Any other goes on without GpuProbe, as a plain configure would.
function(_gpuprobe_settle_failure)
  _gpuprobe_take_errors(errors)
  set_property(GLOBAL APPEND_STRING PROPERTY _GPUPROBE_FAILURE "${errors}")
  if(GpuProbe_FIND_REQUIRED)
    _gpuprobe_state(failure FAILURE)
    set_property(GLOBAL PROPERTY _GPUPROBE_ERRORS "${failure}")
    set_property(GLOBAL PROPERTY _GPUPROBE_MAY_STOP TRUE)
  endif()
endfunction()

# For the directory of a find, and those under it. A macro, because it sets variables there.
macro(_gpuprobe_give_lists_to_caller)
  _gpuprobe_is_shadowed(has_own CMAKE_CUDA_ARCHITECTURES)
  if(first OR NOT has_own)
    if(first AND _gp_replaces_cmakes_default)
      set_property(GLOBAL PROPERTY _GPUPROBE_CUDA_UNCHOSEN "${CMAKE_CUDA_ARCHITECTURES}")
    endif()
    _gpuprobe_publish_lists(CUDA HIP)
    _gpuprobe_replace_unchosen("${directory}" "$CACHE{GpuProbe_CUDA_ARCHITECTURES}")
  endif()
  _gpuprobe_serves_whole_build(whole)
  if(whole AND NOT first)
    _gpuprobe_publish_spellings()
  elseif(NOT whole)
    _gpuprobe_choose_offers()
    foreach(name IN LISTS offered)
      set(${name} "${offer_${name}}" PARENT_SCOPE)
    endforeach()
  endif()
  if(NOT whole AND NOT _gp_as_cmake STREQUAL "")
    set_property(GLOBAL PROPERTY _GPUPROBE_COMPILERS_DEFAULT "${_gp_compilers_default}")
    variable_watch(CMAKE_CUDA_INFORMATION_LOADED _gpuprobe_leave_default_for_others)
  endif()
endmacro()

function(_gpuprobe_find_package)
  _gpuprobe_first_time(first CONFIGURE)
  if(first)
    _gpuprobe_begin_configure()
  endif()
  _gpuprobe_wants_only_libraries(only_libraries)
  _gpuprobe_state(failure FAILURE)
  if(only_libraries)
    _gpuprobe_find_libraries()
  elseif(failure STREQUAL "")
    _gpuprobe_first_time(first REQUEST)
    _gpuprobe_variable(directory _gpuprobe_added_by)
    if(directory STREQUAL "")
      set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    _gpuprobe_serve(newly_served "${directory}")
    if(first)
      _gpuprobe_variable(quiet GpuProbe_FIND_QUIETLY)
      _gpuprobe_state(injected INJECTED)
      if(injected)
        set(quiet FALSE)
      endif()
      set_property(GLOBAL PROPERTY _GPUPROBE_QUIET "${quiet}")
      _gpuprobe_begin_request()
    endif()
    _gpuprobe_note_components(more_wanted)
    if(newly_served OR more_wanted)
      _gpuprobe_ask_about_build()
      include("${_gp_answer}")
      if(first AND NOT _gp_failed)
        _gpuprobe_announce()
      endif()
      _gpuprobe_collect_findings()
    endif()
    if(newly_served AND NOT _gp_failed)
      _gpuprobe_give_lists_to_caller()
    endif()
    if(first AND NOT _gp_failed)
      _gpuprobe_publish_results()
      _gpuprobe_apply_first_answer()
    elseif(more_wanted AND NOT _gp_failed)
      _gpuprobe_publish_results()
      _gpuprobe_publish_spellings()
    endif()
  endif()
  _gpuprobe_settle_failure()

  _gpuprobe_why_not_found(reason)
  if(NOT reason STREQUAL "")
    set(GpuProbe_FOUND FALSE PARENT_SCOPE)
    set(GpuProbe_NOT_FOUND_MESSAGE "${reason}" PARENT_SCOPE)
  endif()
endfunction()

# What add_subdirectory() owes its caller beyond that. A macro, because it sets the parent's variables.
macro(_gpuprobe_serve_parent_directory)
  foreach(
    name
    IN
    ITEMS
      CMAKE_CUDA_ARCHITECTURES
      CMAKE_HIP_ARCHITECTURES
      TORCH_CUDA_ARCH_LIST
      GPU_TARGETS
      AMDGPU_TARGETS
  )
    _gpuprobe_variable(seen ${name})
    _gpuprobe_cached(cached ${name})
    if(NOT seen STREQUAL cached)
      set(${name} "${seen}" PARENT_SCOPE)
    elseif(DEFINED CACHE{${name}})
      unset(${name} PARENT_SCOPE)
    endif()
  endforeach()
  set(GpuProbe_FOUND TRUE PARENT_SCOPE)
  # FetchContent and CPM answer later finds with a file of their own, which includes this one. Without
  # it, any component would count as found.
  if(DEFINED CMAKE_FIND_PACKAGE_REDIRECTS_DIR)
    file(
      WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/gpuprobe-extra.cmake"
      "_gpuprobe_find_package()\n_gpuprobe_show_findings()\n"
    )
  endif()
endmacro()
