# The modules in src/, for GpuProbe's own build and for what the package compiles in a user's. A module
# is a folder. Its module.hpp names those that it uses.

# Like file(GLOB), in a folder whose name may hold wildcards. Gives relative paths.
function(_gpuprobe_glob out folder)
  string(REGEX REPLACE "([][*?])" "[\\1]" literal "${folder}")
  set(found "")
  foreach(pattern IN LISTS ARGN)
    file(GLOB files "${literal}/${pattern}")
    string(REPLACE "${folder}/" "" files "${files}") # RELATIVE takes longer than the search.
    list(APPEND found ${files})
  endforeach()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The modules that <module> uses directly. <src> is the folder with the modules.
function(_gpuprobe_used_modules out src module)
  file(STRINGS "${src}/${module}/module.hpp" used REGEX "^using namespace ")
  string(REPLACE "using namespace " "" used "${used}")
  string(REGEX MATCHALL "[a-z_]+" used "${used}")
  set(${out} "${used}" PARENT_SCOPE)
endfunction()

# <module> and all that it uses, directly or not.
function(_gpuprobe_modules out src module)
  set(found "")
  set(waiting ${module})
  while(waiting)
    list(POP_FRONT waiting next)
    if(NOT next IN_LIST found)
      list(PREPEND found ${next})
      _gpuprobe_used_modules(used "${src}" ${next})
      list(APPEND waiting ${used})
    endif()
  endwhile()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The sources and headers of the modules after <system>, which is posix or windows. Gives paths below <src>.
function(_gpuprobe_module_files out src system)
  set(files "")
  foreach(module IN LISTS ARGN)
    _gpuprobe_glob(own "${src}" ${module}/*pp ${module}/*/*pp ${module}/*/${system}/*pp)
    list(APPEND files ${own})
  endforeach()
  set(other windows)
  if(system STREQUAL "windows")
    set(other posix)
  endif()
  list(FILTER files EXCLUDE REGEX "/${other}/")
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

# Writes a source that includes the sources among <files>, unless it is already as it should be.
# Compiling them as one unit reads the standard headers once.
function(_gpuprobe_write_unit path files)
  list(FILTER files INCLUDE REGEX "\\.cpp$")
  list(TRANSFORM files REPLACE "^(.+)$" "#include \"\\1\"\n")
  string(JOIN "" content ${files})
  file(CONFIGURE OUTPUT "${path}" CONTENT "${content}" @ONLY)
endfunction()
