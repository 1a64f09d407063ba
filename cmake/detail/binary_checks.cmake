# The checks of what was really built: CHECK_BINARY, and the target gpuprobe-check. The helper reads the
# targets to check from a list, in which each line is a word and its value.

_gpuprobe_use(plan_check)

# The lines for <target>, whose GPUs are those in the probe's <folder>.
function(_gpuprobe_check_lines out target folder)
  get_property(type TARGET ${target} PROPERTY TYPE)
  set(files "$<TARGET_FILE:${target}>")
  if(type STREQUAL "UTILITY")
    set(files "")
  elseif(type STREQUAL "OBJECT_LIBRARY")
    set(files "$<JOIN:$<TARGET_OBJECTS:${target}>,\nfile >")
  endif()
  _gpuprobe_property(options TARGET ${target} PROPERTY _GPUPROBE_CHECK_OPTIONS)
  _gpuprobe_property(exceptions TARGET ${target} PROPERTY _GPUPROBE_EXCEPTIONS)
  _gpuprobe_property(launches TARGET ${target} PROPERTY _GPUPROBE_LAUNCHES)
  if(NOT "${exceptions}${launches}" STREQUAL "")
    # In a file, because neither the generator nor the shell must read a pattern.
    string(MD5 name "${exceptions}${launches}")
    set(rules "${CMAKE_BINARY_DIR}/gpuprobe/checks/${name}.rules")
    file(CONFIGURE OUTPUT "${rules}" CONTENT "@exceptions@@launches@" @ONLY NEWLINE_STYLE UNIX)
    _gpuprobe_literal(rules "${rules}")
    string(APPEND options "rules ${rules}\n")
  endif()
  set(${out} "target ${target}\nfolder ${folder}\n${options}file ${files}\n" PARENT_SCOPE)
endfunction()

# The lines with the folders of the shared libraries among <linked>. A file that has its RPATH for after the
# installation, or none, does not lead there.
function(_gpuprobe_library_folder_lines out linked)
  set(folders "")
  foreach(target IN LISTS linked)
    get_property(type TARGET "${target}" PROPERTY TYPE)
    get_property(imported TARGET "${target}" PROPERTY IMPORTED)
    _gpuprobe_property(files TARGET "${target}" PROPERTY LINK_LIBRARIES)
    _gpuprobe_property(passed_on TARGET "${target}" PROPERTY INTERFACE_LINK_LIBRARIES)
    if(imported AND type MATCHES "SHARED|UNKNOWN")
      _gpuprobe_property(files TARGET "${target}" PROPERTY IMPORTED_LOCATION)
      _gpuprobe_property(configurations TARGET "${target}" PROPERTY IMPORTED_CONFIGURATIONS)
      foreach(configuration IN LISTS configurations)
        string(TOUPPER "IMPORTED_LOCATION_${configuration}" name)
        _gpuprobe_property(file TARGET "${target}" PROPERTY ${name})
        list(APPEND files "${file}")
      endforeach()
    elseif(type STREQUAL "SHARED_LIBRARY")
      list(APPEND folders "$<TARGET_FILE_DIR:${target}>")
    endif()
    list(APPEND files ${passed_on})
    list(FILTER files INCLUDE REGEX "^[^$]*/[^$]*\\.(so[.0-9]*|dll)$")
    foreach(file IN LISTS files)
      cmake_path(GET file PARENT_PATH folder)
      _gpuprobe_literal(folder "${folder}")
      list(APPEND folders "${folder}")
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES folders)
  list(TRANSFORM folders REPLACE "^.+$" "libraries \\0\n")
  string(JOIN "" lines ${folders})
  set(${out} "${lines}" PARENT_SCOPE)
endfunction()

# Gives the path of a list with <lines>. Its name changes with them, so that a check runs again.
function(_gpuprobe_write_check_list out lines)
  string(MD5 name "${lines}")
  string(SUBSTRING "${name}" 0 12 name)
  _gpuprobe_literal(folder "${CMAKE_BINARY_DIR}/gpuprobe/checks")
  set(${out} "${folder}/${name}-$<CONFIG>" PARENT_SCOPE)
  _gpuprobe_first_time(new CHECK_LIST_${name})
  if(new)
    file(GENERATE OUTPUT "${folder}/${name}-$<CONFIG>" CONTENT "${lines}")
  endif()
endfunction()

# What is checked is settled at the end of the configure.
function(_gpuprobe_add_binary_check target)
  get_property(is_checked TARGET ${target} PROPERTY _GPUPROBE_IS_CHECKED)
  if(is_checked)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY _GPUPROBE_IS_CHECKED TRUE)
  _gpuprobe_need_helper(helper)
  _gpuprobe_folder_of(folder ${target})
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  if(type STREQUAL "OBJECT_LIBRARY" OR NOT directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    # No command can follow its build, so a target of its own does.
    set_property(TARGET ${target} PROPERTY _GPUPROBE_CHECKED_APART TRUE)
    return()
  endif()
  # Some generators run it again when the command changes, and the others when that file does.
  add_custom_command(
    TARGET ${target}
    POST_BUILD
    COMMAND
      "${helper}" check "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},_GPUPROBE_CHECK_LIST>>"
      "$<TARGET_PROPERTY:${target},_GPUPROBE_PLAN>"
    VERBATIM
  )
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${folder}/build")
endfunction()

# The check is built by default if <target> is, and before all that use <target>.
function(_gpuprobe_add_checking_target target list)
  _gpuprobe_need_helper(helper)
  _gpuprobe_folder_of(folder ${target})
  get_property(type TARGET ${target} PROPERTY TYPE)
  set(files "$<TARGET_FILE:${target}>")
  if(type STREQUAL "OBJECT_LIBRARY")
    set(files "$<TARGET_OBJECTS:${target}>")
  endif()
  add_custom_command(
    OUTPUT "${list}.passed"
    COMMAND "${helper}" check "${list}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${list}.passed"
    DEPENDS "${files}" "${folder}/build"
    COMMENT "Checking the GPU code of ${target}"
    VERBATIM
  )
  set(check gpuprobe-check-${target})
  add_custom_target(${check} ALL DEPENDS "${list}.passed")
  _gpuprobe_is_excluded_from_all(excluded ${target})
  set_target_properties(${check} PROPERTIES EXCLUDE_FROM_ALL ${excluded} FOLDER GpuProbe)
  add_dependencies(${check} ${target})
  _gpuprobe_direct_users(users ${target})
  foreach(user IN LISTS users)
    _gpuprobe_all_users(above ${user})
    if(NOT target IN_LIST above) # Static libraries may need each other.
      add_dependencies(${user} ${check})
    endif()
  endforeach()
endfunction()

# Runs when every target's list is final.
function(_gpuprobe_finish_binary_checks targets with_commands linked)
  _gpuprobe_library_folder_lines(library_folders "${linked}")
  foreach(target IN LISTS targets)
    get_property(is_checked TARGET ${target} PROPERTY _GPUPROBE_IS_CHECKED)
    if(NOT is_checked)
      continue()
    endif()
    _gpuprobe_property(subfolder TARGET ${target} PROPERTY _GPUPROBE_SUBFOLDER)
    file(MD5 "${CMAKE_BINARY_DIR}/gpuprobe${subfolder}/build" plan)
    set_property(TARGET ${target} PROPERTY _GPUPROBE_PLAN ${plan})
    _gpuprobe_folder_of(folder ${target})
    _gpuprobe_check_lines(lines ${target} "${folder}")
    _gpuprobe_write_check_list(list "${library_folders}${lines}")
    set_property(TARGET ${target} PROPERTY _GPUPROBE_CHECK_LIST "${list}")
    get_property(apart TARGET ${target} PROPERTY _GPUPROBE_CHECKED_APART)
    if(apart)
      _gpuprobe_add_checking_target(${target} "${list}")
    endif()
  endforeach()
  list(APPEND targets ${with_commands})
  list(REMOVE_DUPLICATES targets)
  _gpuprobe_add_check_of_all("${targets}" "${library_folders}")
endfunction()
