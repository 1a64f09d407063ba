# The imported targets. They are global, so that the parent of a FetchContent sees them.

# A path as one item of a property that takes lists and generator expressions.
function(_gpuprobe_literal out path)
  string(REPLACE ">" "$<ANGLE-R>" path "${path}")
  string(REGEX REPLACE "\\$<([^A])" "$<1:$><\\1" path "${path}")
  string(REPLACE "," "$<COMMA>" path "${path}")
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# A generator expression for the folder with the header and facts of <target>; of the consuming
# target when that is empty. _gpuprobe_finish() gives a target with its own list a folder of its own.
function(_gpuprobe_folder_of out target)
  if(target)
    string(APPEND target ",")
  endif()
  _gpuprobe_literal(base "${CMAKE_BINARY_DIR}/gpuprobe")
  set(${out} "${base}$<TARGET_PROPERTY:${target}_GPUPROBE_SUBFOLDER>" PARENT_SCOPE)
endfunction()

# A folder of links to the headers of the library <title>, and to nothing else. Its own folder has
# another toolkit's headers too, or the toolkit has another copy of these.
function(_gpuprobe_set_headers_apart out title)
  set(from "${_gp_${title}_INCLUDE_DIR}")
  string(MD5 digest "${from}")
  string(SUBSTRING "${digest}" 0 8 digest)
  set(folder "${CMAKE_BINARY_DIR}/gpuprobe/${title}-${digest}")
  file(REMOVE_RECURSE "${folder}")
  file(MAKE_DIRECTORY "${folder}")
  foreach(header IN LISTS _gp_${title}_headers_to_set_apart)
    file(CREATE_LINK "${from}/${header}" "${folder}/${header}" RESULT problem SYMBOLIC)
    if(NOT problem STREQUAL "0") # Windows lets few users make links.
      file(COPY "${from}/${header}" DESTINATION "${folder}")
    endif()
  endforeach()
  set(${out} "${folder}" PARENT_SCOPE)
endfunction()

function(_gpuprobe_give_headers target title)
  set(folder "${_gp_${title}_INCLUDE_DIR}")
  set(property INTERFACE_INCLUDE_DIRECTORIES)
  if(_gp_${title}_headers_to_set_apart)
    # nvcc searches its toolkit before any system folder, so this one must not be one.
    _gpuprobe_set_headers_apart(folder ${title})
    set_target_properties(${target} PROPERTIES IMPORTED_NO_SYSTEM ON SYSTEM OFF)
    if(CMAKE_VERSION VERSION_LESS 3.23)
      set(property INTERFACE_COMPILE_OPTIONS)
      string(PREPEND folder -I)
    endif()
  endif()
  _gpuprobe_literal(folder "${folder}")
  set_property(TARGET ${target} PROPERTY ${property} "${folder}")
  if(NOT _gp_toolkit_include STREQUAL "") # Their headers include the toolkit's.
    _gpuprobe_literal(toolkit "${_gp_toolkit_include}")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${toolkit}")
  endif()
endfunction()

function(_gpuprobe_define_library title)
  string(TOLOWER ${title} name)
  if(_gp_${title}_FOUND AND NOT TARGET GpuProbe::${name})
    add_library(GpuProbe::${name} UNKNOWN IMPORTED GLOBAL)
    set_property(TARGET GpuProbe::${name} PROPERTY IMPORTED_LOCATION "${_gp_${title}_LIBRARY}")
    _gpuprobe_give_headers(GpuProbe::${name} ${title})
  endif()
endfunction()

# cuDNN's engines register themselves, so a linker would drop them unless it takes the archives whole.
function(_gpuprobe_define_static_cudnn)
  if(NOT _gp_cudnn_archives OR TARGET GpuProbe::cudnn_static)
    return()
  endif()
  _gpuprobe_literal(archives "${_gp_cudnn_archives}")
  _gpuprobe_literal(dependencies "${_gp_cudnn_dependencies}")
  add_library(GpuProbe::cudnn_static INTERFACE IMPORTED GLOBAL)
  set(items -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${dependencies})
  set_property(
    TARGET GpuProbe::cudnn_static
    PROPERTY INTERFACE_LINK_LIBRARIES ${items} stdc++ m dl rt pthread
  )
  _gpuprobe_give_headers(GpuProbe::cudnn_static cuDNN)
endfunction()

# Publishes the answer's libraries, and GpuProbe::runtime, which an installed static library may need.
function(_gpuprobe_publish_libraries)
  set(GpuProbe_Libraries_FOUND TRUE CACHE INTERNAL "")
  foreach(title IN ITEMS cuDNN NCCL TensorRT)
    foreach(result IN ITEMS FOUND VERSION LIBRARY INCLUDE_DIR)
      set(GpuProbe_${title}_${result} "${_gp_${title}_${result}}" CACHE INTERNAL "")
    endforeach()
  endforeach()
  if(CMAKE_SCRIPT_MODE_FILE)
    return()
  endif()
  foreach(title IN ITEMS cuDNN NCCL TensorRT)
    _gpuprobe_define_library(${title})
  endforeach()
  _gpuprobe_define_static_cudnn()
  if(NOT TARGET GpuProbe::runtime)
    _gpuprobe_state(include INCLUDE)
    _gpuprobe_literal(include "${include}")
    # What they link to is settled at the end, when the compiler is known.
    foreach(target IN ITEMS GpuProbe::runtime GpuProbe::startup)
      add_library(${target} INTERFACE IMPORTED GLOBAL)
      set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${include}")
    endforeach()
  endif()
endfunction()

function(_gpuprobe_define_config_target)
  if(NOT CMAKE_SCRIPT_MODE_FILE AND NOT TARGET GpuProbe::config)
    _gpuprobe_folder_of(folder "")
    add_library(GpuProbe::config INTERFACE IMPORTED GLOBAL)
    set_property(TARGET GpuProbe::config PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${folder}/include")
  endif()
endfunction()
