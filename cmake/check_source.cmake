#[=[
gpuprobe_check_source(<result> FILE <file> | SOURCE <code>
                      [ARCHITECTURES_VARIABLE <var>] [OPTIONS <option>...] [LINK_LIBRARIES <target>...])

Compiles CUDA code for each GPU that the build is for. <result> is true when it compiles with the
build's list as that is. ARCHITECTURES_VARIABLE gets the list for the GPUs that take it, with the suffix
a or f where the code needs one. LINK_LIBRARIES give their include folders, definitions and options.
#]=]
function(gpuprobe_check_source)
  cmake_parse_arguments(
    PARSE_ARGV 1
    arg
    ""
    "FILE;SOURCE;ARCHITECTURES_VARIABLE"
    "OPTIONS;LINK_LIBRARIES"
  )
  set(problem "")
  if(
    ARGC LESS 3
    OR DEFINED arg_UNPARSED_ARGUMENTS
    OR arg_KEYWORDS_MISSING_VALUES MATCHES "FILE|SOURCE|VARIABLE"
  )
    set(problem "cannot use \"${ARGV}\"")
  elseif((DEFINED arg_FILE AND DEFINED arg_SOURCE) OR NOT (DEFINED arg_FILE OR DEFINED arg_SOURCE))
    set(problem "it takes either FILE or SOURCE")
  endif()
  foreach(library IN LISTS arg_LINK_LIBRARIES)
    if(NOT TARGET "${library}")
      set(problem "\"${library}\" is not a target")
    endif()
  endforeach()
  if(NOT problem STREQUAL "")
    message(
      FATAL_ERROR
      "gpuprobe_check_source: ${problem}. Write: gpuprobe_check_source(<result> FILE <file> | SOURCE <code> [ARCHITECTURES_VARIABLE <var>] [OPTIONS <option>...] [LINK_LIBRARIES <target>...])"
    )
  endif()
  _gpuprobe_need_package(gpuprobe_check_source)
  _gpuprobe_use(source_trial)
  _gpuprobe_forget_evaluations()

  set(records "")
  if(DEFINED arg_FILE)
    get_filename_component(file "${arg_FILE}" ABSOLUTE)
    _gpuprobe_record(records CHECKED_FILE "${file}")
  else()
    _gpuprobe_record(records CHECKED_TEXT "${arg_SOURCE}")
  endif()
  _gpuprobe_variable(options arg_OPTIONS)
  _gpuprobe_variable(libraries arg_LINK_LIBRARIES)
  _gpuprobe_usage_records(usage "" "${libraries}" "${options}")
  _gpuprobe_try_source("${ARGV0}" "${records}${usage}")
  _gpuprobe_show_findings()
  set(${ARGV0} ${_gp_met} PARENT_SCOPE)
  if(DEFINED arg_ARCHITECTURES_VARIABLE)
    set(${arg_ARCHITECTURES_VARIABLE} "${_gp_qualified}" PARENT_SCOPE)
    _gpuprobe_note_list_for_some_gpus("${_gp_qualified}" "${_gp_specialized}")
  endif()
endfunction()
