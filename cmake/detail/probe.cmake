# Running the probe. Its answer is a file that sets `_gp_*` variables, which src/cmake_probe/cmake_answer.cpp
# writes. A function that "uses the answer" reads those of its caller.

# Clears what an earlier configure has left.
function(_gpuprobe_prepare_work_folder)
  _gpuprobe_state(work WORK)
  file(MAKE_DIRECTORY "${work}")
  file(LOCK "${work}" DIRECTORY GUARD PROCESS RESULT_VARIABLE ignored) # Some network folders cannot.
  file(REMOVE_RECURSE "${work}/facts" "${work}/questions")
endfunction()

# Sets `_gp_answer` to the file to include(). The probe does not run if <folder> has this answer already.
function(_gpuprobe_run_probe folder request)
  set(_gp_answer "${folder}/answer.cmake" PARENT_SCOPE)
  string(MD5 key "${folder}")
  _gpuprobe_state(answered ANSWERED_${key})
  if(answered STREQUAL request)
    return()
  endif()
  file(REMOVE "${folder}/answer.cmake")
  file(WRITE "${folder}/request" "${request}")
  _gpuprobe_run_tool(probe probe "${folder}")
  if(NOT probe STREQUAL "")
    if(result STREQUAL "0" AND EXISTS "${folder}/answer.cmake")
      set_property(GLOBAL PROPERTY _GPUPROBE_ANSWERED_${key} "${request}")
      return()
    endif()
    _gpuprobe_add_finding(
      error
      "[probe-failed] ${probe} ended with \"${result}\", so nothing is known about the GPUs.\n ${log}"
    )
  endif()
  set(_gp_answer "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/no_answer.cmake" PARENT_SCOPE)
endfunction()

function(_gpuprobe_current_request out)
  _gpuprobe_state(request REQUEST)
  _gpuprobe_state(requirements REQUIREMENTS)
  _gpuprobe_record(request REQUIREMENTS "${requirements}")
  set(${out} "${request}" PARENT_SCOPE)
endfunction()

# Asks about the build as a whole, and sets `_gp_answer`.
function(_gpuprobe_ask_about_build)
  _gpuprobe_current_request(request)
  _gpuprobe_state(work WORK)
  _gpuprobe_run_probe("${work}/main" "${request}")
  set(_gp_answer "${_gp_answer}" PARENT_SCOPE)
endfunction()

# Asks what would hold with <records> added, and sets `_gp_answer`.
function(_gpuprobe_ask records)
  _gpuprobe_current_request(request)
  _gpuprobe_state(work WORK)
  string(MD5 digest "${request}${records}")
  string(SUBSTRING "${digest}" 0 12 digest)
  _gpuprobe_run_probe("${work}/questions/${digest}" "${request}${records}")
  set(_gp_answer "${_gp_answer}" PARENT_SCOPE)
endfunction()

# Takes the findings of the answer, and has CMake rerun when a profile that it rests on changes.
function(_gpuprobe_collect_findings)
  foreach(i IN LISTS _gp_findings)
    _gpuprobe_add_finding(${_gp_severity_${i}} "${_gp_text_${i}}")
  endforeach()
  if(CMAKE_SCRIPT_MODE_FILE)
    return()
  endif()
  # A folder's time changes when a profile is added or removed.
  foreach(i IN LISTS _gp_paths)
    _gpuprobe_rerun_when_changed("${_gp_paths_${i}}")
  endforeach()
endfunction()

function(_gpuprobe_rerun_when_changed path)
  string(MD5 name "${path}")
  _gpuprobe_first_time(new WATCHING_${name})
  if(NOT new)
    return()
  elseif(path MATCHES "[][\"\\$;#|:=%*?]" AND NOT CMAKE_HOST_WIN32)
    # Lists and generators would misread it. A link has the time of what it leads to.
    _gpuprobe_state(work WORK)
    file(MAKE_DIRECTORY "${work}/watched")
    file(CREATE_LINK "${path}" "${work}/watched/${name}" SYMBOLIC)
    set(path "${work}/watched/${name}")
  endif()
  get_filename_component(path "${path}" ABSOLUTE) # Ninja refuses two spellings of a path.
  set_property(DIRECTORY "${CMAKE_SOURCE_DIR}" APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endfunction()

# Copies the probe's files to where the build reads them, touching only those that changed.
function(_gpuprobe_publish_files from subfolder)
  set(to "${CMAKE_BINARY_DIR}/gpuprobe${subfolder}")
  file(MAKE_DIRECTORY "${to}/include")
  file(COPY_FILE "${from}/gpu_config.h" "${to}/include/gpu_config.h" ONLY_IF_DIFFERENT)
  file(COPY_FILE "${from}/build" "${to}/build" ONLY_IF_DIFFERENT)
endfunction()

function(_gpuprobe_publish_build_files)
  _gpuprobe_state(work WORK)
  _gpuprobe_publish_files("${work}/main" "")
endfunction()
