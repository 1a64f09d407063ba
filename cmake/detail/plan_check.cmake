# The target gpuprobe-check: which targets it builds, and what it holds each against.

# The GPU code among the sources of <target> that no compiler of CMake's makes, and no link takes in.
function(_gpuprobe_files_from_commands out target)
  _gpuprobe_property(files TARGET ${target} PROPERTY SOURCES)
  list(FILTER files INCLUDE REGEX "^[^$]*\\.(fatbin|cubin|ptx|hsaco)$")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# Those of <targets>, and of the custom targets beside them, that list such files.
function(_gpuprobe_targets_with_made_files out targets)
  _gpuprobe_state(scopes SCOPES)
  foreach(scope IN LISTS scopes)
    _gpuprobe_targets_under(custom "${scope}" UTILITY)
    list(APPEND targets ${custom})
  endforeach()
  list(REMOVE_DUPLICATES targets)
  set(found "")
  foreach(target IN LISTS targets)
    _gpuprobe_files_from_commands(files ${target})
    if(NOT files STREQUAL "")
      list(APPEND found ${target})
    endif()
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# Whether `all` builds <target>, be it only for another that uses it.
function(_gpuprobe_is_built_with_all out target)
  _gpuprobe_is_excluded_from_all(excluded ${target})
  get_property(is_group TARGET ${target} PROPERTY _GPUPROBE_OWNER SET)
  set(users "")
  if(excluded AND NOT is_group AND NOT target MATCHES "^gpuprobe_")
    _gpuprobe_all_users(users ${target})
  endif()
  foreach(user IN LISTS users)
    get_property(type TARGET ${user} PROPERTY TYPE)
    if(excluded AND NOT type STREQUAL "INTERFACE_LIBRARY")
      _gpuprobe_is_excluded_from_all(excluded ${user})
    endif()
  endforeach()
  set(${out} TRUE PARENT_SCOPE)
  if(excluded)
    set(${out} FALSE PARENT_SCOPE)
  endif()
endfunction()

# The lines of gpuprobe-check for <target>. It is held against the build's GPUs, unless it was given its own.
function(_gpuprobe_lines_against_plan out target)
  get_property(planned_apart TARGET ${target} PROPERTY _GPUPROBE_PLANNED_APART)
  get_property(for_some TARGET ${target} PROPERTY _GPUPROBE_FOR_SOME_GPUS)
  _gpuprobe_literal(folder "${CMAKE_BINARY_DIR}/gpuprobe")
  if(planned_apart OR for_some)
    _gpuprobe_folder_of(folder ${target})
  endif()
  _gpuprobe_check_lines(lines ${target} "${folder}")
  get_property(only_links TARGET ${target} PROPERTY _GPUPROBE_ONLY_LINKS)
  if(only_links)
    string(APPEND lines "only-links\n")
  endif()
  _gpuprobe_files_from_commands(files ${target})
  get_property(binary_dir TARGET ${target} PROPERTY BINARY_DIR)
  foreach(file IN LISTS files)
    _gpuprobe_source_path(path ${target} "${file}")
    if(path STREQUAL "")
      set(path "${binary_dir}/${file}")
    endif()
    _gpuprobe_literal(path "${path}")
    string(APPEND lines "code ${path}\n")
  endforeach()
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

# Those of <targets> that are built by default, and may hold GPU code or link it. Any may where none has CUDA
# or HIP sources, and where C++ sources can be compiled as HIP.
function(_gpuprobe_gpu_targets out targets)
  set(by_default "")
  set(found "")
  set(any_sources FALSE)
  foreach(target IN LISTS targets)
    _gpuprobe_is_built_with_all(built ${target})
    if(NOT built)
      continue()
    endif()
    list(APPEND by_default ${target})
    get_property(has_cuda TARGET ${target} PROPERTY _GPUPROBE_HAS_KERNELS)
    get_property(has_hip TARGET ${target} PROPERTY _GPUPROBE_HAS_HIP)
    get_property(has_groups TARGET ${target} PROPERTY _GPUPROBE_GROUPS SET)
    _gpuprobe_property(sources TARGET ${target} PROPERTY SOURCES)
    _gpuprobe_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    _gpuprobe_property(link_options TARGET ${target} PROPERTY LINK_OPTIONS)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(has_cuda OR has_hip OR has_groups)
      set(any_sources TRUE)
      list(APPEND found ${target})
    elseif(sources MATCHES "\\.(o|obj|hsaco)(;|$)|fatbin|cubin|ptx")
      list(APPEND found ${target})
    elseif(
      type MATCHES "EXECUTABLE|SHARED|MODULE"
      AND NOT "${libraries}${link_options}" STREQUAL ""
    )
      set_property(TARGET ${target} PROPERTY _GPUPROBE_ONLY_LINKS TRUE)
      list(APPEND found ${target})
    endif()
  endforeach()
  _gpuprobe_compiles_with_hipcc(hipcc)
  if(NOT any_sources OR hipcc OR hip_DIR)
    set(found "${by_default}")
  endif()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_add_check_of_all targets library_folders)
  _gpuprobe_gpu_targets(targets "${targets}")
  if(targets STREQUAL "" OR TARGET gpuprobe-check)
    return()
  endif()
  set(all "${library_folders}")
  foreach(target IN LISTS targets)
    _gpuprobe_lines_against_plan(lines ${target})
    string(APPEND all "${lines}")
  endforeach()
  _gpuprobe_write_check_list(list "${all}")
  set(settings "")
  foreach(
    name
    IN
    ITEMS
      CMAKE_CXX_COMPILER
      CMAKE_CROSSCOMPILING
      GPUPROBE_HOST_CXX
      GPUPROBE_CACHE_DIR
      GPUPROBE_PREBUILT
  )
    _gpuprobe_cached(value _GPUPROBE_ENV_${name})
    if(DEFINED ${name} AND NOT "${${name}}" STREQUAL "")
      set(value "${${name}}")
    endif()
    list(APPEND settings "-D${name}=${value}")
  endforeach()
  add_custom_target(
    gpuprobe-check
    COMMAND
      "${CMAKE_COMMAND}" ${settings} "-DLIST=${list}" -P
      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_all.cmake"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    COMMENT "Checking the GPU code against the plan"
    VERBATIM
  )
  set_property(TARGET gpuprobe-check PROPERTY FOLDER GpuProbe)
  add_dependencies(gpuprobe-check ${targets})
endfunction()
