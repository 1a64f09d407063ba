# Architectures that a target gets through compiler flags, past CUDA_ARCHITECTURES. The probe reads the
# flags. Here they are only collected, and those that cannot name an architecture are passed over.

_gpuprobe_use(evaluate)

# Whether <flags> may name architectures once CMake has evaluated them.
function(_gpuprobe_may_name_architectures out flags)
  set(${out} FALSE PARENT_SCOPE)
  if(
    flags MATCHES "(sm|compute|lto)_[0-9$]|=gfx[0-9]|-(arch|gpu-architecture)[= ;](native|all|\\$)"
    OR flags MATCHES "\\$<TARGET_PROPERTY"
  )
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Marks the targets that may get architectures from one of <libraries>.
function(_gpuprobe_mark_heirs libraries)
  set(givers "")
  foreach(library IN LISTS libraries)
    _gpuprobe_property(options TARGET "${library}" PROPERTY INTERFACE_COMPILE_OPTIONS)
    _gpuprobe_may_name_architectures(named "${options}")
    if(named)
      list(APPEND givers "${library}")
    endif()
  endforeach()
  _gpuprobe_all_users(heirs "${givers}")
  foreach(heir IN LISTS heirs)
    set_property(TARGET ${heir} PROPERTY _GPUPROBE_MAY_INHERIT TRUE)
  endforeach()
endfunction()

# An expression for the options of <target>; nothing when they cannot name architectures.
function(_gpuprobe_options_expression out target)
  _gpuprobe_property(flags TARGET ${target} PROPERTY COMPILE_FLAGS)
  _gpuprobe_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  _gpuprobe_may_name_architectures(named "${flags};${options}")
  get_property(may_inherit TARGET ${target} PROPERTY _GPUPROBE_MAY_INHERIT)
  if(may_inherit)
    _gpuprobe_usage_expression(options ${target} COMPILE_OPTIONS)
  endif()
  set(${out} "" PARENT_SCOPE)
  if(named OR may_inherit)
    set(${out} "${flags};${options}" PARENT_SCOPE)
  endif()
endfunction()

# So that one run of CMake evaluates the options of all <targets>.
function(_gpuprobe_note_options targets)
  foreach(target IN LISTS targets)
    _gpuprobe_options_expression(expression ${target})
    if(expression MATCHES "\\$<")
      _gpuprobe_note_expression(ignored ${target} CUDA "${expression}")
      _gpuprobe_note_expression(ignored ${target} CXX "${expression}")
    endif()
  endforeach()
endfunction()

# The value of <expression>, if it names architectures.
function(
  _gpuprobe_flags_with_architectures
  out
  target
  lang
  configuration
  expression
)
  _gpuprobe_may_name_architectures(named "${expression}")
  if(named)
    _gpuprobe_evaluate(flags ${target} ${lang} ${configuration} "${expression}")
    _gpuprobe_may_name_architectures(named "${flags}")
  endif()
  if(NOT named)
    set(flags "")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# All flags with which <target> compiles <lang>, if they name architectures. They are those of the
# configuration that follows, or else of all together.
function(_gpuprobe_target_flags out target lang)
  set(configurations "${ARGN}")
  if(configurations STREQUAL "")
    _gpuprobe_configurations(configurations)
  endif()
  _gpuprobe_options_expression(expression ${target})
  _gpuprobe_variable_at(flags ${target} CMAKE_${lang}_FLAGS)
  foreach(configuration IN LISTS configurations)
    string(TOUPPER "CMAKE_${lang}_FLAGS_${configuration}" name)
    _gpuprobe_variable_at(more ${target} "${name}")
    _gpuprobe_flags_with_architectures(options ${target} ${lang} ${configuration} "${expression}")
    _gpuprobe_may_name_architectures(named "${more}")
    if(NOT named)
      set(more "")
    endif()
    string(APPEND flags " ${more};${options}")
  endforeach()
  _gpuprobe_may_name_architectures(named "${flags}")
  if(NOT named)
    set(flags "")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# An expression for the flags of one source; nothing when they cannot name architectures.
function(_gpuprobe_source_expression out target source)
  set(flags "")
  if(IS_ABSOLUTE "${source}")
    foreach(property IN ITEMS COMPILE_FLAGS COMPILE_OPTIONS)
      _gpuprobe_property(
        more
        SOURCE
        "${source}"
        TARGET_DIRECTORY
        ${target}
        PROPERTY
        ${property}
      )
      string(APPEND flags ";${more}")
    endforeach()
  endif()
  _gpuprobe_may_name_architectures(named "${flags}")
  if(NOT named)
    set(flags "")
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# FindCUDA compiles through a script for each object. Gives the flags in the first script of <target>,
# and nothing when it has none.
function(_gpuprobe_find_cuda_flags out target)
  set(${out} "" PARENT_SCOPE)
  _gpuprobe_property(objects TARGET ${target} PROPERTY SOURCES)
  list(FILTER objects INCLUDE REGEX "_generated_[^/]+\\.(o|obj)$")
  foreach(object IN LISTS objects)
    string(REPLACE "/${CMAKE_CFG_INTDIR}/" "/" script "${object}.cmake.pre-gen")
    if(EXISTS "${script}")
      file(READ "${script}" text)
      _gpuprobe_variable(build_type CMAKE_BUILD_TYPE)
      string(TOUPPER "${build_type}" build_type)
      string(REGEX MATCHALL "\nset\\(CUDA_NVCC_FLAGS(_${build_type})? [^\n]*" lines "${text}")
      string(REGEX REPLACE "[\n()]" " " flags "${lines}")
      _gpuprobe_configurations(configurations)
      list(GET configurations 0 first)
      _gpuprobe_evaluate(flags ${target} CXX ${first} "${flags}")
      set(${out} "${flags}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# A regular expression for a flag that names architectures. Its first group is the character before it.
function(_gpuprobe_architecture_flag_pattern out)
  set(
    gencode
    "(gencode|generate-code)[= ;]arch=[a-z0-9_]+(,|\\$<COMMA>)code=(\\[[^]]*\\]|\\\\?\"[^\"]*\"|[a-z0-9_]+)"
  )
  set(
    arch
    "(arch|gpu-architecture|code|gpu-code)[= ;]([a-z]+_[0-9][0-9a-z]*(,[a-z]+_[0-9a-z]+)*|native|all-major|all)"
  )
  set(${out} "(^|[ ;:,])--?(${gencode}|${arch})" PARENT_SCOPE)
endfunction()

# Sets <out> to whether there were any.
function(_gpuprobe_drop_architecture_options out target)
  set(${out} FALSE PARENT_SCOPE)
  _gpuprobe_architecture_flag_pattern(pattern)
  foreach(property IN ITEMS COMPILE_FLAGS COMPILE_OPTIONS)
    _gpuprobe_property(options TARGET ${target} PROPERTY ${property})
    string(REGEX REPLACE "${pattern}" "\\1" kept "${options}")
    if(NOT kept STREQUAL options)
      set_property(TARGET ${target} PROPERTY ${property} "${kept}")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
