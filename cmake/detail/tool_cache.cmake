# Tools that are compiled from source, and their copies in the build tree and in the user's cache.

# Makes <folder> if need be, and tells whether this user, and nobody else, can write there. The probe has
# the same rule, but it cannot be run before this is known. CMake cannot see a file's owner, and stops at a folder that it cannot make.
function(_gpuprobe_claim_folder out folder)
  if(CMAKE_HOST_WIN32) # A folder inherits the rights of the user's profile.
    execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" ERROR_QUIET)
    set(found "")
    if(IS_DIRECTORY "${folder}")
      set(found "${folder}")
    endif()
  else()
    set(
      script
      [[umask 077; test -d "$1" || mkdir -p "$1"
        test -O "$1" && test -w "$1" && exec find "$1" -prune -type d ! -perm -020 ! -perm -002]]
    )
    execute_process(
      COMMAND /bin/sh -c "${script}" sh "${folder}"
      OUTPUT_VARIABLE found
      ERROR_QUIET
    )
  endif()
  string(COMPARE NOTEQUAL "${found}" "" claimed)
  set(${out} ${claimed} PARENT_SCOPE)
endfunction()

# In the cache, a tool is the file <entry>-<its MD5>, so that a damaged one is never run. The build uses
# a copy, because the cache may be emptied at any time.
function(_gpuprobe_copy_tool_from_cache folder entry path)
  _gpuprobe_glob(files "${folder}" "${entry}-*")
  foreach(file IN LISTS files)
    file(COPY_FILE "${folder}/${file}" "${path}.copy" RESULT problem)
    if(problem STREQUAL "0")
      file(MD5 "${path}.copy" digest)
      if(file STREQUAL "${entry}-${digest}")
        file(RENAME "${path}.copy" "${path}")
        return()
      endif()
    endif()
  endforeach()
endfunction()

function(_gpuprobe_drop_oldest_tools folder)
  set(most_tools 12)
  _gpuprobe_glob(files "${folder}" "*")
  set(dated "")
  foreach(file IN LISTS files)
    file(TIMESTAMP "${folder}/${file}" time "%s")
    list(APPEND dated "${time}/${file}")
  endforeach()
  list(SORT dated COMPARE NATURAL ORDER DESCENDING)
  list(LENGTH dated count)
  if(count GREATER most_tools)
    list(SUBLIST dated ${most_tools} -1 oldest)
    foreach(item IN LISTS oldest)
      cmake_path(GET item FILENAME file)
      file(REMOVE "${folder}/${file}")
    endforeach()
  endif()
endfunction()

# Other configures see the whole file or none. Failing is no error.
function(_gpuprobe_copy_tool_to_cache folder entry path)
  _gpuprobe_claim_folder(claimed "${folder}")
  _gpuprobe_glob(earlier "${folder}" "${entry}-*")
  foreach(file IN LISTS earlier) # They are damaged, or do not run here.
    file(REMOVE "${folder}/${file}")
  endforeach()
  file(MD5 "${path}" digest)
  string(MD5 draft "${path}${digest}")
  file(COPY_FILE "${path}" "${folder}/draft-${draft}" RESULT problem)
  if(problem STREQUAL "0")
    file(RENAME "${folder}/draft-${draft}" "${folder}/${entry}-${digest}" RESULT problem)
  endif()
  _gpuprobe_drop_oldest_tools("${folder}")
endfunction()

# Gives the path of the tool; nothing when it does not compile. With <afresh>, no copy is trusted.
function(_gpuprobe_tool_from_source out name program afresh)
  _gpuprobe_find_host_compiler(compiler)
  _gpuprobe_tool_key(key ${name} "${compiler}")
  _gpuprobe_state(work WORK)
  set(folder "${work}/host-${key}")
  set(path "${folder}/${program}")
  set(${out} "${path}" PARENT_SCOPE)
  if(afresh)
    file(REMOVE "${path}")
  elseif(EXISTS "${path}")
    return()
  endif()

  file(MAKE_DIRECTORY "${folder}")
  _gpuprobe_cache_folder(cache)
  set(cached FALSE)
  if(NOT cache STREQUAL "")
    _gpuprobe_claim_folder(cached "${cache}")
  endif()
  if(cached AND NOT afresh)
    _gpuprobe_copy_tool_from_cache("${cache}/tools" ${name}-${key} "${path}")
  endif()
  if(EXISTS "${path}")
    return()
  endif()

  _gpuprobe_status("compiling its ${name} from source, which takes some seconds")
  _gpuprobe_use(compile_tool)
  _gpuprobe_compile_tool(${name} "${compiler}" "${folder}" "${program}")
  if(NOT EXISTS "${path}")
    set(${out} "" PARENT_SCOPE)
    _gpuprobe_add_finding(
      error
      "[probe-build-failed] the ${name} did not compile, so nothing is known about the GPUs. The log is ${folder}/build.log\n fix: Name a C++17 compiler for this machine in GPUPROBE_HOST_CXX, or install GpuProbe's package."
    )
  elseif(cached)
    _gpuprobe_copy_tool_to_cache("${cache}/tools" ${name}-${key} "${path}")
  endif()
endfunction()
